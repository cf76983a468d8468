import type { DocumentOp } from "./documents.ts";
import { isCount, isPath, isRecord, isString, parseObject, reachesPrototype } from "./json.ts";
import { MAX_VALUE_DEPTH } from "./limits.ts";
import { check } from "./protocol-error.ts";
import { decodeValue } from "./value.ts";

export type HelloLane = {
  readonly name: string;
  readonly version: string;
  /** The watermark. */
  readonly seq: number;
  readonly record?: "ephemeral";
};

export type Hello = {
  readonly version: string;
  readonly protocols: readonly HelloLane[];
  readonly idle?: boolean;
  readonly id?: string;
};

/** A frame was not admitted: for want of capacity if there is a `retry`, else for a gap. */
export type Refusal = {
  readonly protocols: readonly { readonly name: string; readonly seq: number }[];
  readonly retry?: number;
};

export const isHello = (syn: Hello | Refusal): syn is Hello => "version" in syn;

const ANSWER_TYPES = ["applied", "result", "rejected", "failed", "crashed", "expired"] as const;
export type AnswerType = (typeof ANSWER_TYPES)[number];

export type Answer = {
  readonly protocol: string;
  readonly seq: number;
  readonly type?: AnswerType;
  readonly payload?: unknown;
  readonly code?: string;
  readonly message?: string;
  readonly dur?: true;
};

export type FinReason = "reconnect" | "error" | "unauthorized" | "idle" | "forbidden" | "protocol-error" | "gone";

export type Fin = {
  readonly reason: FinReason | (string & {});
  readonly code?: string;
  readonly message?: string;
  readonly retry?: number;
  readonly status?: number;
  readonly payload?: unknown;
};

/** Host to client, as read: values are cleaned, dates revived and unknown ops left out. A heartbeat has no keys. */
export type Packet = {
  readonly syn?: Hello | Refusal;
  readonly ops?: readonly DocumentOp[];
  readonly cmd?: readonly Answer[];
  readonly next?: true;
  readonly idle?: boolean;
  readonly fin?: Fin;
};

type Guard<T> = (value: unknown) => value is T;
const isBoolean = (value: unknown) => typeof value === "boolean";
const isTrue = (value: unknown) => value === true;
const isWait = (value: unknown): value is number => Number.isFinite(value) && (value as number) >= 0;
const isKey = (value: unknown) => Array.isArray(value) && value.every(isString);
const isAnswerType = (value: unknown): value is AnswerType => ANSWER_TYPES.includes(value as AnswerType);

/** Those of the guarded fields that `source` has. */
function optional<T extends object>(
  source: Record<string, unknown>,
  what: string,
  guards: { [Key in keyof T]: Guard<T[Key]> },
): Partial<T> {
  const fields: Partial<T> = {};
  for (const key in guards) {
    const value = source[key];
    if (value === undefined || value === null) continue;
    check(guards[key](value), `${what} has an invalid ${key}`);
    fields[key] = value;
  }
  return fields;
}

function objects(list: unknown, name: string): Record<string, unknown>[] {
  check(Array.isArray(list) && list.every(isRecord), `${name} must be an array of objects`);
  return list;
}

const payloadOf = ({ payload, meta }: Record<string, unknown>) =>
  payload === undefined ? undefined : { payload: decodeValue(payload, meta) };

function readSyn(syn: unknown): Hello | Refusal {
  check(isRecord(syn), "syn is not an object");
  const lanes = objects(syn.protocols, "syn.protocols").map(({ name, seq, version, record }) => {
    check(isString(name) && isCount(seq), "a lane needs a name and a seq");
    return { name, seq, version, record };
  });
  if (syn.version === undefined) {
    return { protocols: lanes.map(({ name, seq }) => ({ name, seq })), ...optional(syn, "syn", { retry: isWait }) };
  }
  check(isString(syn.version), "the hello has an invalid version");
  const protocols = lanes.map(({ name, seq, version, record }): HelloLane => {
    check(isString(version), "a lane of the hello needs a version");
    return record === "ephemeral" ? { name, version, seq, record } : { name, version, seq };
  });
  return { version: syn.version, protocols, ...optional(syn, "the hello", { idle: isBoolean, id: isString }) };
}

function readOp(source: Record<string, unknown>): DocumentOp | [] {
  const { op, doc = 0, path, value, meta, protocol } = source;
  check(isString(op), "an op needs a name");
  if (op !== "mount" && op !== "unmount" && op !== "replace" && op !== "add" && op !== "remove") return [];
  check(isCount(doc), "an op has an invalid doc");
  if (op === "unmount") return { op, doc };
  check(op === "remove" || value !== undefined, `${op} needs a value`);
  if (op === "mount") {
    check(isString(protocol), "mount needs a protocol");
    const names = optional(source, op, { main: isBoolean, key: isKey });
    return { op, doc, protocol, main: false, ...names, value: decodeValue(value, meta) };
  }
  check(isPath(path) && path.length <= MAX_VALUE_DEPTH, `${op} has an invalid path`);
  // Such a key was cleaned out of the document, so its changes go too.
  if (reachesPrototype(path)) return [];
  if (op === "remove") return { op, doc, path };
  return { op, doc, path, value: decodeValue(value, meta, { parentKey: path.at(-1) }) };
}

function readAnswer(answer: Record<string, unknown>): Answer {
  const { protocol, seq } = answer;
  check(isString(protocol) && isCount(seq), "an answer needs a protocol and a seq");
  const fields = optional(answer, "an answer", { type: isAnswerType, code: isString, message: isString, dur: isTrue });
  return { protocol, seq, ...fields, ...payloadOf(answer) };
}

function readFin(fin: unknown): Fin {
  check(isRecord(fin) && isString(fin.reason), "a fin needs a reason");
  const fields = optional(fin, "the fin", { code: isString, message: isString, retry: isWait, status: isCount });
  return { reason: fin.reason, ...fields, ...payloadOf(fin) };
}

/** Reads one packet, or the body of an HTTP refusal. Throws a `ProtocolError`. */
export function readPacket(text: string): Packet {
  const source = parseObject(text, "a packet");
  const packet: { -readonly [Key in keyof Packet]: Packet[Key] } = optional(source, "a packet", {
    next: isTrue,
    idle: isBoolean,
  });
  if (source.syn !== undefined) packet.syn = readSyn(source.syn);
  if (source.ops !== undefined) packet.ops = objects(source.ops, "ops").flatMap(readOp);
  if (source.cmd !== undefined) packet.cmd = objects(source.cmd, "cmd").map(readAnswer);
  if (source.fin !== undefined) packet.fin = readFin(source.fin);
  check(!packet.syn || !isHello(packet.syn) || packet.ops, "the hello needs ops");
  check(!packet.next || !(packet.ops || packet.fin), "next cannot sit beside ops or fin");
  return packet;
}
