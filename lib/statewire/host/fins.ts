import { CAPACITY_RETRY_MS } from "../wire/limits.ts";
import type { Fin } from "../wire/packet.ts";
import { encodeValue } from "../wire/value.ts";

export const EVICTED: Fin = { reason: "reconnect", code: "evicted" };
export const OVERLOADED: Fin = { reason: "reconnect", code: "overloaded", retry: CAPACITY_RETRY_MS, status: 503 };
export const LEASE_EXPIRED: Fin = { reason: "reconnect", code: "lease-expired" };
export const FELL_BEHIND: Fin = { reason: "reconnect", code: "client-fell-behind" };
export const FILTER_FAILED: Fin = { reason: "error", code: "filter-failed" };
export const ATTACH_FAILED: Fin = { reason: "error", code: "attach-failed" };
export const OTHER_IDENTITY: Fin = { reason: "forbidden", message: "the client id belongs to another identity" };
export const TOO_LARGE: Fin = { reason: "protocol-error", message: "the frame is too large", status: 413 };

export const malformed = (message: string): Fin => ({ reason: "protocol-error", message });

export const reconnectFin = (code = "reauthorize", { retry }: { readonly retry?: number } = {}): Fin => ({
  reason: "reconnect",
  code,
  retry,
});

const STATUSES: Readonly<Record<string, number>> = {
  "protocol-error": 400,
  unauthorized: 401,
  forbidden: 403,
  gone: 410,
  error: 500,
};

/** The status of a response that refuses an attach with this fin. */
export const statusOf = (fin: Fin): number => fin.status ?? STATUSES[fin.reason] ?? 503;

/** How a socket says what an `authorize` refusal says in HTTP. */
export function finOfResponse({ status, headers }: Response): Fin {
  const reason = Object.keys(STATUSES).find((name) => STATUSES[name] === (status === 404 ? 410 : status)) ?? "error";
  return { reason, status, retry: Number(headers.get("retry-after")) * 1000 || undefined };
}

export function closeCodeOf(fin: Fin): number {
  if (fin.status === TOO_LARGE.status) return 1009;
  if (fin.reason === "reconnect") return fin.code === OVERLOADED.code ? 1013 : 1012;
  if (fin.reason === "error") return 1011;
  return ["unauthorized", "forbidden", "protocol-error"].includes(fin.reason) ? 1008 : 1000;
}

export function finPacket({ payload, ...fin }: Fin): string {
  if (payload === undefined) return JSON.stringify({ fin });
  const { value, meta } = encodeValue(payload);
  return JSON.stringify({ fin: { ...fin, payload: value, ...(meta && { meta }) } });
}
