import type { Runtime } from "../../io/runtime.ts";

/**
 * Runs `task` when asked: at once if it has been quiet, and otherwise once more after a rest, however often it was
 * asked meanwhile. `task` does not reject.
 */
export function refresher(
  runtime: Runtime,
  restMs: number,
  signal: AbortSignal,
  task: () => Promise<void>,
): () => void {
  let state: "idle" | "busy" | "again" = "idle";
  let cancel = () => {};
  signal.addEventListener("abort", () => cancel(), { once: true });
  const run = async () => {
    state = "busy";
    await task();
    if (signal.aborted) return;
    cancel = runtime.after(restMs, () => {
      if (state === "again") void run();
      else state = "idle";
    });
  };
  return () => {
    if (state !== "idle") state = "again";
    else if (!signal.aborted) void run();
  };
}
