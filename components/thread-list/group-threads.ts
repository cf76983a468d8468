import type { ConnectionView } from "../../lib/model/connection.ts";
import { parseThreadKey } from "../../lib/model/thread.ts";
import type { ThreadRow } from "../../lib/model/view.ts";
import { folderName } from "../../lib/model/work.ts";

export type Heading = { readonly id: string; readonly heading: string; readonly project?: string };
/** Stands for the rest of a group. */
export type Rest = { readonly group: string; readonly hidden: number };

const GROUP_ROWS = 8;

/**
 * Rows under a heading for each project, or for each connection where they have none. The group with the newest
 * thread comes first, and each shows only its newest until it is expanded. One connection alone needs no heading.
 */
export function groupThreads(
  rows: readonly ThreadRow[],
  connections: readonly ConnectionView[],
  expanded: ReadonlySet<string>,
): (Heading | ThreadRow | Rest)[] {
  const groups = new Map<string, [Heading, ...ThreadRow[]]>();
  for (const row of rows) {
    const { connectionId } = parseThreadKey(row.id);
    const { project } = row;
    const id = `${connectionId}\n${project ?? ""}`;
    if (!groups.has(id)) {
      const name = connections.find((connection) => connection.id === connectionId)?.name ?? "";
      groups.set(id, [{ id, project, heading: project ? folderName(project) : name }]);
    }
    groups.get(id)?.push(row);
  }
  if (groups.size === 1 && !rows[0]?.project) return [...rows];
  return [...groups].flatMap(([group, [heading, ...members]]) => {
    const hidden = groups.size === 1 || expanded.has(group) ? 0 : members.length - GROUP_ROWS;
    return hidden > 1 ? [heading, ...members.slice(0, GROUP_ROWS), { group, hidden }] : [heading, ...members];
  });
}
