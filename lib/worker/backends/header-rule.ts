import browser, { type WebRequest } from "webextension-polyfill";

/** Takes the Origin header off the extension's own requests to one place, and may set others. */
export type HeaderRule = {
  /** A socket's whole URL, or the base URL that requests go below. */
  readonly url: string;
  readonly type: "websocket" | "xmlhttprequest";
  readonly set?: Readonly<Record<string, string>>;
};

/** The rule holds from when this resolves until `signal`. It never touches the request of a web page. */
export async function mendHeaders(rule: HeaderRule, signal: AbortSignal): Promise<void> {
  const remove = browser.declarativeNetRequest ? await addSessionRule(rule) : addListener(rule);
  if (signal.aborted) remove();
  else signal.addEventListener("abort", remove, { once: true });
}

let lastRuleId = 0;
let swept: Promise<void> | undefined;

/** Session rules outlive the worker that added them. */
async function sweep(): Promise<void> {
  const rules = await browser.declarativeNetRequest.getSessionRules();
  await browser.declarativeNetRequest.updateSessionRules({ removeRuleIds: rules.map(({ id }) => id) });
}

async function addSessionRule({ url, type, set = {} }: HeaderRule): Promise<() => void> {
  swept ??= sweep().catch((error) => {
    swept = undefined;
    throw error;
  });
  await swept;
  const id = ++lastRuleId;
  const sets = Object.entries(set).map(([header, value]) => ({ header, operation: "set" as const, value }));
  await browser.declarativeNetRequest.updateSessionRules({
    addRules: [
      {
        id,
        action: { type: "modifyHeaders", requestHeaders: [...sets, { header: "Origin", operation: "remove" }] },
        condition: {
          urlFilter: type === "websocket" ? `|${url}|` : `|${url}/`,
          resourceTypes: [type],
          // `tabIds: [-1]` is no substitute: it also matches the service workers of web pages.
          initiatorDomains: [browser.runtime.id],
        },
      },
    ],
  });
  return () => void browser.declarativeNetRequest.updateSessionRules({ removeRuleIds: [id] });
}

/** Firefox, whose declarative rules do not apply to an extension's own requests. */
function addListener({ url, type, set = {} }: HeaderRule): () => void {
  const replaced = ["origin", ...Object.keys(set).map((name) => name.toLowerCase())];
  const listener = (request: WebRequest.OnBeforeSendHeadersDetailsType): WebRequest.BlockingResponse => {
    const matches = type === "websocket" ? request.url === url : request.url.startsWith(`${url}/`);
    if (!matches || !request.originUrl?.startsWith(browser.runtime.getURL(""))) return {};
    const kept = request.requestHeaders?.filter(({ name }) => !replaced.includes(name.toLowerCase())) ?? [];
    return { requestHeaders: [...kept, ...Object.entries(set).map(([name, value]) => ({ name, value }))] };
  };
  // Firefox's match patterns cannot name a port.
  const { protocol, hostname } = new URL(url);
  const { onBeforeSendHeaders } = browser.webRequest;
  onBeforeSendHeaders.addListener(listener, { urls: [`${protocol}//${hostname}/*`], types: [type] }, [
    "blocking",
    "requestHeaders",
  ]);
  return () => onBeforeSendHeaders.removeListener(listener);
}
