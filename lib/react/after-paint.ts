/** Runs `task` once the next frame has been painted. A hidden page paints none, so there it waits for nothing. */
export function afterPaint(task: () => void): void {
  if (document.hidden) task();
  else requestAnimationFrame(() => setTimeout(task));
}
