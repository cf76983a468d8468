import { type Problem, ProblemError } from "../model/problem.ts";

const TIMEOUT_MS = 10_000;

export type HubAddress = { readonly address: string; readonly token: string };

/** Fetches a path of one hub with its token. Rejects with a `ProblemError` unless the hub answered. */
export type HubFetch = (path: string, init?: { readonly json: object }) => Promise<Response>;

export const socketUrl = (address: string): string => `${address.replace(/^http/, "ws")}/rpc`;

export function hubFetch({ address, token }: HubAddress, fetcher: typeof fetch): HubFetch {
  return (path, init) =>
    fetcher(address + path, {
      method: init ? "POST" : "GET",
      headers: { authorization: `Bearer ${token}`, ...(init && { "content-type": "application/json" }) },
      body: init && JSON.stringify(init.json),
      // The cookie or the cached answer of a user who has opened the hub's own page would pass for the token.
      credentials: "omit",
      cache: "no-store",
      redirect: "manual",
      signal: AbortSignal.timeout(TIMEOUT_MS),
    }).catch(() => {
      throw new ProblemError("unreachable");
    });
}

/** The response, if it is a success. */
export async function successOf(request: Promise<Response>): Promise<Response> {
  const response = await request;
  if (response.ok) return response;
  if (response.status === 401) throw new ProblemError("token-refused");
  throw new ProblemError("refused", (await response.text()).trim().slice(0, 300) || `HTTP ${response.status}`);
}

/** Why a socket would not open: to a browser every failure is close code 1006. */
export async function diagnose(http: HubFetch): Promise<Problem> {
  const status = await http("/rpc").then(
    (response) => response.status,
    () => undefined,
  );
  if (status === 401) return { code: "token-refused" };
  // 426 is a hub that takes the token, so the socket's failure may pass.
  if (status === undefined || status === 426) return { code: "unreachable" };
  return { code: status >= 500 ? "unreachable" : "wrong-server", detail: `HTTP ${status}` };
}
