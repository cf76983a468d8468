/** `staleAuth` is true right after the host has refused the credentials. */
export type HeadersOption = HeadersInit | ((context: { staleAuth: boolean }) => HeadersInit | Promise<HeadersInit>);

/** The caller's headers, then the protocol's own, all with lower-case names. */
export async function resolveHeaders(
  option: HeadersOption | undefined,
  staleAuth: boolean,
  own: Readonly<Record<string, string>>,
): Promise<Record<string, string>> {
  const headers = new Headers(typeof option === "function" ? await option({ staleAuth }) : option);
  for (const [name, value] of Object.entries(own)) headers.set(name, value);
  return Object.fromEntries(headers);
}
