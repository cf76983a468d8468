import { once } from "node:events";

/** Runs `work`, and then all that it passed to `defer`, last first, even if one of its listeners throws. */
export async function scoped(work) {
  const cleanups = [];
  const over = new AbortController();
  const thrown = once(process, "uncaughtException", over).then(([error]) => Promise.reject(error));
  try {
    return await Promise.race([work((cleanup) => cleanups.unshift(cleanup)), thrown]);
  } finally {
    over.abort();
    for (const cleanup of cleanups) await cleanup();
  }
}
