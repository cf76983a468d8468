import { type ContextEntry, isOversizedContext } from "../wire/frame.ts";
import { carriesContext } from "../wire/negotiation.ts";
import { check, ProtocolError } from "../wire/protocol-error.ts";
import { decodeValue } from "../wire/value.ts";
import type { Attachment } from "./attachment.ts";
import type { Context, Service } from "./service.ts";

/** Installs all of a frame's context entries or, throwing a `ProtocolError`, none. */
export function installContexts(service: Service, attachment: Attachment, entries: readonly ContextEntry[]): void {
  const values = entries.map((entry) => {
    const { protocol } = entry;
    check(carriesContext(attachment.selection.version), "this wire version has no ctx");
    check(attachment.lanes.has(protocol), "ctx names a protocol that was not negotiated");
    check(!isOversizedContext(entry), `the context of ${protocol} is too large`);
    const value = decodeValue(entry.value, entry.meta, { refuseUnknownTypes: true }) as Context;
    try {
      service.validateContext?.(protocol, value, attachment);
    } catch (cause) {
      const why = cause instanceof Error ? `: ${cause.message}` : "";
      throw new ProtocolError(`the context of ${protocol} is invalid${why}`, { cause });
    }
    return [protocol, value] as const;
  });
  for (const [protocol, value] of values) attachment.contexts.set(protocol, value);
}

/** Runs the change hooks. One that fails ends the attach. */
export function announceContexts(service: Service, attachment: Attachment, entries: readonly ContextEntry[]) {
  return entries.map(async ({ protocol }) => {
    try {
      await service.contextChanged?.(protocol, attachment.context(protocol), attachment);
    } catch (error) {
      attachment.fail(error);
    }
  });
}
