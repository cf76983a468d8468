import { mendHeaders } from "../header-rule.ts";

/** Reaches a model's server without the extension's Origin header, which Ollama refuses. */
export function modelFetch(address: string, signal: AbortSignal): typeof fetch {
  let mended: Promise<void> | undefined;
  return async (url, init) => {
    mended ??= mendHeaders({ url: new URL(address).origin, type: "xmlhttprequest" }, signal);
    await mended;
    return fetch(url, { ...init, signal: init?.signal ? AbortSignal.any([signal, init.signal]) : signal });
  };
}
