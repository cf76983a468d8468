/** Runs in each page before its own scripts. It reads only what changed, so its cost does not grow with the page. */
(() => {
  const GIVE_UP_MS = 120_000;
  const now = () => performance.timeOrigin + performance.now();
  // A task that is posted from a frame's callback runs once that frame has been painted.
  const afterPaint = (then) => requestAnimationFrame(() => scheduler.postTask(then, { priority: "user-blocking" }));
  const awaited = new Map();
  let counted = true;

  const probe = {
    reset: () => void Object.assign(probe, { updates: 0, keys: [], longestTask: 0 }),
    /** Resolves with the time at which `text`, which must not be there yet, was painted. */
    painted: (text) =>
      new Promise((resolve, reject) => {
        awaited.set(text, resolve);
        if (text) setTimeout(reject, GIVE_UP_MS, new Error(`${text} was never painted.`));
      }),
  };
  probe.reset();
  // The text that a page is opened to wait for.
  probe.opened = probe.painted(decodeURIComponent(location.hash.slice(1)));
  globalThis.probe = probe;

  const shows = ({ type, target, addedNodes }, text) =>
    (type === "characterData" ? [target] : [...addedNodes]).some((node) => node.textContent.includes(text));

  new MutationObserver((records) => {
    for (const [text, resolve] of awaited) {
      if (!records.some((record) => shows(record, text))) continue;
      awaited.delete(text);
      afterPaint(() => resolve(now()));
    }
    if (!counted || !records.some(({ target }) => target.parentElement?.closest("[role=log]"))) return;
    counted = false;
    requestAnimationFrame(() => {
      counted = true;
      probe.updates++;
    });
  }).observe(document, { subtree: true, childList: true, characterData: true });

  const pressed = ({ type, timeStamp }) => {
    probe.pressedAt = performance.timeOrigin + timeStamp;
    if (type === "keydown") afterPaint(() => probe.keys.push(performance.now() - timeStamp));
  };
  addEventListener("keydown", pressed, true);
  addEventListener("click", pressed, true);

  new PerformanceObserver((tasks) => {
    probe.longestTask = Math.max(probe.longestTask, ...tasks.getEntries().map(({ duration }) => duration));
  }).observe({ type: "longtask" });
})();
