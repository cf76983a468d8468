/** What a v3 hub serves over HTTP, and later ones over the socket. */
import type { Deletion, Rpc, SearchResult } from "../dialect.ts";
import { successOf } from "../http.ts";

export async function search({ http }: Rpc, query: string): Promise<SearchResult> {
  return (await successOf(http(`/api/search?q=${encodeURIComponent(query)}`))).json();
}

export async function deleteSession({ http }: Rpc, ref: string): Promise<Deletion> {
  return (await successOf(http(`/api/sessions/${encodeURIComponent(ref)}/delete`, { json: {} }))).json();
}
