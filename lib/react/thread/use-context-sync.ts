import type { ModelContext } from "@assistant-ui/core";
import { useAssistantClientRef, useAssistantScopeEffect } from "@assistant-ui/store/client";
import { toToolsJSONSchema } from "assistant-stream";
import { HARNESS_PROTOCOL } from "../../model/harness.ts";
import type { Context } from "../../statewire/client/contexts.ts";
import { DEFAULT_PROTOCOL } from "../../statewire/wire/names.ts";

function toWire({ system, tools, callSettings, config }: ModelContext, protocol: string): Context {
  const fields = { system, tools: tools && toToolsJSONSchema(tools), callSettings, config };
  const values = Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined));
  // A harness host ends the attach over any other key.
  return protocol === HARNESS_PROTOCOL ? { values } : values;
}

/** Sets the ambient model context as the protocol's context, now and on each change. */
export function useContextSync(
  setContext: ((protocol: string, context: Context) => void) | undefined,
  protocol = DEFAULT_PROTOCOL,
): void {
  const client = useAssistantClientRef();
  useAssistantScopeEffect("modelContext", () => {
    if (!setContext) return;
    const source = client.current?.modelContext;
    if (!source?.subscribe) throw new Error("statewire: contextSync requires a subscribable model context");
    const sync = () => setContext(protocol, toWire(source.getModelContext(), protocol));
    sync();
    return source.subscribe(sync);
  }, [setContext, protocol]);
}
