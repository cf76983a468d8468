import { ThreadId } from "../agent/service/list-service.ts";
import { detail } from "../statewire/host/streams.ts";

export const LIST_PATH = "/threads";
const ROUTE = /^\/threads(?:\/([^/]+))?\/(ws|stream|frames)$/;

/** `threadId` is `null` for the list. */
export type ThreadRoute = { readonly threadId: string | null; readonly verb: string };

/** Where a request to a thread server goes, or the whole answer to it. */
export function threadRouteOf({ url }: Request): ThreadRoute | Response {
  const { pathname } = new URL(url);
  if (pathname === "/") return Response.json({ name: "sidewire", threads: LIST_PATH });
  const [, encoded, verb] = ROUTE.exec(pathname) ?? [];
  if (!verb) return detail(404, `not found: the thread list is at ${LIST_PATH}`);
  try {
    return { threadId: encoded === undefined ? null : ThreadId.parse(decodeURIComponent(encoded)), verb };
  } catch {
    return detail(400, "the thread id is invalid");
  }
}
