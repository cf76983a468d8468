import type { ConnectionView } from "../../lib/model/connection.ts";
import { parseThreadKey } from "../../lib/model/thread.ts";
import type { ThreadRow } from "../../lib/model/view.ts";

export type Heading = { readonly id: string; readonly heading: string; readonly project?: string };

/**
 * Rows under a heading for each project, or for each connection where they have none. The group with the newest
 * thread comes first, and one connection's threads alone need no heading.
 */
export function groupThreads(
  rows: readonly ThreadRow[],
  connections: readonly ConnectionView[],
): (Heading | ThreadRow)[] {
  const groups = new Map<string, [Heading, ...ThreadRow[]]>();
  for (const row of rows) {
    const { connectionId } = parseThreadKey(row.id);
    const { project } = row;
    const id = `${connectionId}\n${project ?? ""}`;
    if (!groups.has(id)) {
      const name = connections.find((connection) => connection.id === connectionId)?.name ?? "";
      groups.set(id, [{ id, project, heading: project?.split(/[/\\]/).findLast(Boolean) ?? project ?? name }]);
    }
    groups.get(id)?.push(row);
  }
  return groups.size === 1 && !rows[0]?.project ? [...rows] : [...groups.values()].flat();
}
