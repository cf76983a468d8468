import type { Driver } from "../../model/backend.ts";
import { Cell } from "../../model/watchable.ts";
import type { Outbox } from "../../outbox/outbox.ts";
import { Creator } from "./creator.ts";
import { Hub, type HubEnvironment } from "./hub.ts";
import { HubLink } from "./link.ts";
import { HubList, type ListEdit } from "./list.ts";
import { hubQueries } from "./queries.ts";
import { SENDING } from "./state.ts";

/** An Evener hub in the words of the one thread model. It uses nothing of a browser's. */
export function createHubDriver(environment: HubEnvironment): Driver<Outbox> {
  return {
    setup: ["folder", "model", "effort"],
    capabilities: [...SENDING, "steer", "rename", "delete"],

    async probe({ address: given, token }, signal) {
      // People also paste the socket's address, or that of a page of the hub's own.
      const address = given.replace(/\/(?:rpc|api\/health|s\/[^/]+)$/i, "");
      await new Hub({ address, token }, environment, signal).ask(async () => {});
      return { address };
    },

    connect(connection, signal) {
      const hub = new Hub(connection, environment, signal);
      const edits = new Cell<ListEdit | undefined>(undefined);
      const edited = (edit: ListEdit) => edits.set(edit);
      const parts = { hub, creator: new Creator(hub), edited };
      return {
        list: (until) => new HubList(hub, edits, AbortSignal.any([until, signal])),
        open: (thread, until) => new HubLink(parts, thread, AbortSignal.any([until, signal])),
        queries: hubQueries(hub),
      };
    },
  };
}
