/** `{base}/{name}`, with the base's query. A relative base is taken from the page's address. */
export function endpoint(base: string, name: string): URL {
  const url = new URL(base, globalThis.location?.href);
  url.pathname = `${url.pathname.replace(/\/+$/, "")}/${name}`;
  url.hash = "";
  return url;
}
