import type { ConnectionView } from "../../lib/model/connection.ts";
import { parseThreadKey } from "../../lib/model/thread.ts";
import { useApp } from "../../lib/react/worker/app.ts";
import { useOpenThread } from "../../lib/react/worker/thread-context.tsx";

/** The connection of the thread on show. It is absent for a moment after it has been removed. */
export function useConnection(): ConnectionView | undefined {
  const { connectionId } = parseThreadKey(useOpenThread().link.key);
  return useApp((view) => view.connections.find(({ id }) => id === connectionId));
}
