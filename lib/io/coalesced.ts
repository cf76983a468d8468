/** A function that has `task` run in a microtask, once for all the calls made until then. */
export function coalesced(task: () => void): () => void {
  let isDue = false;
  return () => {
    if (isDue) return;
    isDue = true;
    queueMicrotask(() => {
      isDue = false;
      task();
    });
  };
}
