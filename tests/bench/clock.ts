import { setTimeout as sleep } from "node:timers/promises";

export { sleep };

/** In ms, and comparable with a page's `timeOrigin + now()`. */
export const now = () => performance.timeOrigin + performance.now();

export async function timed(work) {
  const start = now();
  await work();
  return now() - start;
}

/** Writes the tokens one by one, at that rate. Returns when it wrote the last. */
export async function pace(tokens, perSecond, write) {
  const start = now();
  for (const [index, token] of tokens.entries()) {
    const earlyMs = start + (index * 1000) / perSecond - now();
    if (earlyMs > 0) await sleep(earlyMs);
    write(token);
  }
  return now();
}
