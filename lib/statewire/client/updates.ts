import type { Command, CommandUpdate, SendFailure, StoredOutcome, StoredSettled } from "../../outbox/record.ts";
import type { Answer } from "../wire/packet.ts";
import { decodeValue, encodeValue } from "../wire/value.ts";
import type { Outcome } from "./sender.ts";

/** How a command ended. */
export type Ending = { readonly result?: unknown; readonly failure?: SendFailure };

export function encodeCommand(method: string, params: readonly unknown[]): Command {
  const { value, meta } = encodeValue(params);
  return meta ? { method, params: value, meta } : { method, params: value };
}

export const paramsOf = ({ params, meta }: Command): readonly unknown[] =>
  meta === undefined ? params : (decodeValue(params, meta) as unknown[]);

export function storedOutcome({ result, failure }: Ending): StoredOutcome {
  if (failure) return { failure };
  return { result: encodeValue(result === undefined ? [] : [result]) };
}

export function endingOf({ result, failure }: StoredOutcome): Ending {
  if (failure) return { failure };
  return result?.value.length ? { result: (decodeValue(result.value, result.meta) as unknown[])[0] } : {};
}

export function endingFor(outcome: Outcome): Ending {
  if (outcome.type === "result") return { result: outcome.result };
  if (outcome.type === "failure") return { failure: outcome.failure };
  return outcome.type === "unsendable" ? { failure: { fate: "aborted", cause: "quota" } } : {};
}

/** The failure that a final answer other than `result` stands for. */
export function failureOf({ type, protocol: _protocol, seq: _seq, dur: _dur, ...details }: Answer): SendFailure {
  if (type === "rejected") return { fate: type, cause: "server", ...details };
  if (type === "failed") return { fate: type, cause: "server", ...(details.message && { message: details.message }) };
  return { fate: type === "crashed" ? type : "expired", cause: "server" };
}

export function updateOf(protocol: string, stored: StoredSettled, status: CommandUpdate["status"]): CommandUpdate {
  const { id, method, ts, seq, localMeta, compacted } = stored;
  return {
    protocol,
    id,
    method,
    params: paramsOf(stored),
    ts,
    status,
    ...(seq !== undefined && { seq }),
    ...(localMeta !== undefined && { localMeta }),
    ...(compacted && { compacted }),
    ...endingOf(stored),
  };
}
