import { APP_PORT, type AppCommands, type AppContext, type AppView } from "../../model/view.ts";
import { useWatch } from "../use-watch.ts";
import { openPortLink } from "./port-link.ts";

/** This page's link to the worker. Importing it opens the port. */
export const app = openPortLink<AppView, AppCommands, AppContext>(APP_PORT, {
  initial: { connections: [], threads: [], moreThreads: false, running: [], outbox: [], needs: [], recording: [] },
  context: {},
  unreachable: (view, problem) => ({ ...view, problem }),
});

/** A slice of the app document. The selector must return a part of it or a primitive, never a new object. */
export function useApp<Slice>(selector: (view: AppView) => Slice): Slice {
  return useWatch(app, selector);
}
