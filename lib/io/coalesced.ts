/** A function that has `task` run when `defer` says, by default in a microtask, once for all the calls made until then. */
export function coalesced(task: () => void, defer: (run: () => void) => void = queueMicrotask): () => void {
  let isDue = false;
  return () => {
    if (isDue) return;
    isDue = true;
    defer(() => {
      isDue = false;
      task();
    });
  };
}
