export const MAX_FRAME_STATEMENTS = 256;
export const MAX_CLIENT_INFLIGHT = 256;
export const MAX_FRAME_BYTES = 8 * 1024 * 1024;
export const MAX_CONTEXT_BYTES = 64 * 1024;
export const MAX_VALUE_DEPTH = 512;
export const CAPACITY_RETRY_MS = 1000;
export const HEARTBEAT_MS = 15_000;
export const SILENCE_MS = 30_000;

/** Whether the text takes more than `bytes` in UTF-8, where a UTF-16 unit takes one to three. */
export function exceedsBytes(text: string, bytes: number): boolean {
  return text.length > bytes || (text.length * 3 > bytes && new TextEncoder().encode(text).length > bytes);
}
