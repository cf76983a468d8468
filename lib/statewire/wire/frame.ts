import { isCount, isRecord, isString } from "./json.ts";
import { exceedsBytes, MAX_CONTEXT_BYTES } from "./limits.ts";
import { check } from "./protocol-error.ts";

/** A command as it travels: `params` and `meta` come from `encodeValue`. */
export type Statement = {
  readonly seq: number;
  readonly protocol: string;
  readonly method: string;
  readonly params: readonly unknown[];
  readonly meta?: unknown;
};

export type ContextEntry = { readonly protocol: string; readonly value: unknown; readonly meta?: unknown };

/** Client to host. It has at least one key, and no empty array. */
export type Frame = { readonly cmd?: readonly Statement[]; readonly ctx?: readonly ContextEntry[] };

function items(list: unknown, name: string): Record<string, unknown>[] {
  if (list === undefined) return [];
  check(Array.isArray(list) && list.length > 0 && list.every(isRecord), `${name} must be a non-empty array of objects`);
  return list;
}

/** Checks the shape of a parsed frame. A statement that names no protocol gets `firstProtocol`. */
export function readFrame(frame: Record<string, unknown>, firstProtocol: string): Required<Frame> {
  for (const key of Object.keys(frame)) check(key === "cmd" || key === "ctx", "a frame holds only cmd and ctx");
  check(frame.cmd !== undefined || frame.ctx !== undefined, "a frame needs cmd or ctx");

  const lastSeqs = new Map<string, number>();
  const cmd = items(frame.cmd, "cmd").map(({ seq, protocol = firstProtocol, method, params, meta }) => {
    check(isCount(seq) && seq > 0, "a statement's seq must be an integer from 1");
    check(isString(protocol) && isString(method) && method !== "", "a statement needs a protocol and a method");
    check(Array.isArray(params), "a statement's params must be an array");
    check((lastSeqs.get(protocol) ?? seq - 1) === seq - 1, "a lane's statements must be consecutive");
    lastSeqs.set(protocol, seq);
    return { seq, protocol, method, params, meta };
  });

  const ctx = items(frame.ctx, "ctx").map(({ protocol, value, meta }) => {
    check(isString(protocol) && isRecord(value), "a context entry needs a protocol and an object value");
    return { protocol, value, meta };
  });
  check(new Set(ctx.map(({ protocol }) => protocol)).size === ctx.length, "ctx names a protocol twice");
  return { cmd, ctx };
}

export const isOversizedContext = (entry: ContextEntry): boolean =>
  exceedsBytes(JSON.stringify(entry), MAX_CONTEXT_BYTES);
