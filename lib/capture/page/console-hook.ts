/** Runs in the page's own world, where its console and its requests are. The page must behave as without it. */
import { LINE_EVENT, MAX_LINE_CHARS, untilStopped } from "./console-events.ts";

function show(value: unknown): string {
  if (value instanceof Error) return value.stack?.includes(value.message) ? value.stack : `${value}\n${value.stack}`;
  try {
    return typeof value === "object" ? JSON.stringify(value, hideSecrets) : String(value);
  } catch {
    return Object.prototype.toString.call(value);
  }
}

const hideSecrets = (key: string, value: unknown) => (/passw|secret|token|authorization/i.test(key) ? "…" : value);

/** As the console does it: later arguments fill the first one's `%s` and the like. */
function format([first, ...rest]: unknown[]): string {
  const fill = (mark: string) => {
    if (rest.length === 0) return mark;
    const value = rest.shift();
    return mark === "%c" ? "" : show(value);
  };
  return [typeof first === "string" ? first.replace(/%[sdifoOc]/g, fill) : show(first), ...rest.map(show)].join(" ");
}

export function hookConsole(): void {
  const signal = untilStopped();
  const report = (line: string) => {
    if (!signal.aborted) document.dispatchEvent(new CustomEvent(LINE_EVENT, { detail: line.slice(0, MAX_LINE_CHARS) }));
  };
  const failed = (method: string, url: string, why: unknown) =>
    report(`[request] ${method.toUpperCase()} ${url}: ${why}`);

  /** Lets `watch` see each call and replace its result, and puts the method back at the end unless the page has wrapped it since. */
  function observe<Owner, Name extends keyof Owner>(
    owner: Owner,
    name: Name,
    watch: (args: unknown[], result: unknown, self: unknown) => unknown,
  ): void {
    const original = owner[name] as Owner[Name] & ((...args: unknown[]) => unknown);
    const wrapped = new Proxy(original, {
      apply(target, self, args) {
        const result = Reflect.apply(target, self, args);
        return watch(args, result, self) ?? result;
      },
    });
    owner[name] = wrapped;
    signal.addEventListener("abort", () => {
      if (owner[name] === wrapped) owner[name] = original;
    });
  }

  observe(console, "error", (args) => report(`[console] ${format(args)}`));

  observe(window, "fetch", (args, result) => {
    const [input, init] = args as Parameters<typeof fetch>;
    const { method, url } = input instanceof Request ? input : { method: "GET", url: String(input) };
    const fail = (why: unknown) => failed(init?.method ?? method, url, why);
    // The page gets the derived promise, so that a rejection it ignores is still an unhandled one.
    return (result as Promise<Response>).then(
      (response) => {
        if (response.status >= 400) fail(`${response.status} ${response.statusText}`);
        return response;
      },
      (error) => {
        if (error?.name !== "AbortError") fail(error);
        throw error;
      },
    );
  });

  observe(XMLHttpRequest.prototype, "open", ([method, url], _, self) => {
    const request = self as XMLHttpRequest;
    const ended = new AbortController();
    const on = (type: string, listener: () => unknown) => request.addEventListener(type, listener, ended);
    const fail = (why: string) => failed(String(method), String(url), why);
    on("load", () => request.status >= 400 && fail(`${request.status} ${request.statusText}`));
    on("error", () => fail("network error"));
    on("timeout", () => fail("timed out"));
    on("loadend", () => ended.abort());
  });

  const onError = (event: Event) => {
    const { currentSrc, src, href } = event.target as Partial<HTMLImageElement & HTMLLinkElement>;
    if (!(event instanceof ErrorEvent)) failed("GET", currentSrc || src || href || "", "did not load");
    else
      report(`[uncaught] ${event.error ? show(event.error) : `${event.message} at ${event.filename}:${event.lineno}`}`);
  };
  // A resource's error does not bubble.
  addEventListener("error", onError, { capture: true, signal });
  addEventListener("unhandledrejection", ({ reason }) => report(`[uncaught in promise] ${show(reason)}`), { signal });
  document.addEventListener(
    "securitypolicyviolation",
    ({ blockedURI, effectiveDirective }) => report(`[blocked] ${blockedURI} by the policy ${effectiveDirective}`),
    { signal },
  );
}
