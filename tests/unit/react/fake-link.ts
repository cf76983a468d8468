import { Cell } from "../../../lib/model/watchable.ts";
import { Draft } from "../../../lib/react/worker/draft.ts";
import { ThreadLink } from "../../../lib/react/worker/thread-link.ts";

/** A thread whose worker is played by the test: each call waits in `calls` until the test settles it. */
export function scriptedThread(options) {
  const calls = [];
  let view;
  const link = new ThreadLink(
    (_name, { initial }) => {
      view = new Cell(initial);
      const call = (method, params) =>
        new Promise((resolve, reject) => calls.push({ method, params, resolve, reject }));
      return { get: view.get, subscribe: view.subscribe, ready: Promise.resolve(), call, setContext() {}, close() {} };
    },
    "connection/thread",
    options,
  );
  return { link, draft: new Draft(link), calls, publish: (change) => view.set({ ...view.get(), ...change }) };
}

export const flush = () => new Promise(setImmediate);
