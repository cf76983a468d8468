/** Addresses and tokens as people type and paste them. Which path a server answers on is for its driver to find. */
import type { ConnectionKind } from "./connection.ts";
import { ProblemError } from "./problem.ts";

/** Where each kind of server is unless the user says otherwise. */
export const DEFAULT_ADDRESS: { readonly [Kind in ConnectionKind]?: string } = {
  evener: "http://127.0.0.1:9180",
  ollama: "http://127.0.0.1:11434",
  anthropic: "https://api.anthropic.com",
};

export type Address = {
  /** An http(s) origin and path, with no trailing slash, query or fragment. */
  readonly address: string;
  /** The token that the address carried, as a hub's auth URL does. */
  readonly token?: string;
};

const INVISIBLE = /\p{Default_Ignorable_Code_Point}/gu;
const WRAPPING = /^["'`<“‘]+|["'`>”’.,;]+$/g;
const SCHEME = /(?:http|ws)(s?):\/+\s*/i;
const PRIVATE_HOST =
  /^(?:(?:10|192\.168|172\.(?:1[6-9]|2\d|3[01])|169\.254|100\.(?:6[4-9]|[7-9]\d|1[01]\d|12[0-7]))(?:\.\d+)+|\[f[cde].*|[^.[]+|.+\.(?:local|lan|internal|home\.arpa))$/;

const visible = (text: string) => text.normalize("NFKC").replace(INVISIBLE, "").trim();

export function isLoopback(address: string): boolean {
  return /^(?:127(?:\.\d+){3}|\[::1\]|(?:.+\.)?localhost)$/.test(new URL(address).hostname);
}

/** A hub's token runs commands, so it crosses a network unencrypted only on the user's word. */
export function isInsecureHub(kind: ConnectionKind, address: string): boolean {
  return kind === "evener" && address.startsWith("http:") && !isLoopback(address);
}

function toUrl(text: string): URL {
  const scheme = SCHEME.exec(text);
  // What comes before a scheme is the rest of a copied line, such as a server's "listening on".
  const rest = (scheme ? text.slice(scheme.index + scheme[0].length) : text)
    .replace(/\s*([:/])\s*/g, "$1")
    .replace(WRAPPING, "")
    .replace(/^\/\//, "")
    .replace(/^:?(\d+)(?=\/|$)/, "127.0.0.1:$1")
    // Servers print the address that they listen on, which browsers refuse to dial.
    .replace(/^(?:0\.0\.0\.0|\[::\])(?=[:/]|$)/, "127.0.0.1");
  const plain = `http://${rest}`;
  if (/^[a-z][\w+.-]*:\/|^[^/]*[\s@]/i.test(rest) || !URL.canParse(plain)) throw new ProblemError("bad-address");
  const { hostname, port } = new URL(plain);
  // A guess never sends a token over the internet unencrypted.
  const secure = scheme ? scheme[1] !== "" : port === "443" || !(isLoopback(plain) || PRIVATE_HOST.test(hostname));
  return new URL(secure ? `https://${rest}` : plain);
}

/** Fails with `bad-address`, which never repeats the text, since that may hold a token. */
export function parseAddress(kind: ConnectionKind, typed: string): Address {
  const url = toUrl(visible(typed) || (DEFAULT_ADDRESS[kind] ?? ""));
  const path = url.pathname.replace(/\/{2,}/g, "/").replace(/\/$/, "");
  const auth = kind === "evener" ? /\/auth(?:\/([^/]+))?$/i.exec(path) : null;
  const token = auth?.[1] ?? url.searchParams.get("token");
  const address = url.origin + path.slice(0, auth?.index);
  return token ? { address, token: parseToken(token) } : { address };
}

/** Fails with `bad-token` on what cannot go in a header. */
export function parseToken(typed: string): string {
  const token = visible(typed)
    .replace(/^(?:authorization\s*:\s*)?bearer(?:\s+|$)/i, "")
    .replace(/[\r\n]\s*/g, "")
    .replace(/^(["'`])(.*)\1$/, "$2");
  if (/[^\x21-\x7e]/.test(token)) throw new ProblemError("bad-token");
  return token;
}

/** The host permissions that a connection needs. Firefox's match patterns cannot name a port. */
export function originsFor(kind: ConnectionKind, address: string): string[] {
  const { protocol, hostname } = new URL(address);
  const http = `${protocol}//${hostname}/*`;
  return kind === "evener" ? [http, http.replace("http", "ws")] : [http];
}
