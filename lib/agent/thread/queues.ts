import type { UserMessage } from "../../model/message.ts";
import { type Placement, type RunState, withoutMessage } from "../../model/run.ts";
import { Refusal } from "./refusal.ts";

const MAX_QUEUED = 50;

export type QueueName = "queue" | "steerQueue";

/** Puts the message in that queue, in place of any waiting one with its id. */
export function withMessage(run: RunState, name: QueueName, message: UserMessage, placement: Placement): RunState {
  const rest = withoutMessage(run, message.id);
  const others = rest[name];
  if (others.length >= MAX_QUEUED) throw new Refusal("queue-full", `A queue holds ${MAX_QUEUED} messages.`);
  const current = run[name].findIndex(({ id }) => id === message.id);
  const index = indexFor(others, placement) ?? (current < 0 ? others.length : current);
  return { ...rest, [name]: others.toSpliced(index, 0, message) };
}

function indexFor(queue: readonly UserMessage[], { insertAfter, insertBefore }: Placement): number | undefined {
  const find = (id: string) => {
    const index = queue.findIndex((message) => message.id === id);
    if (index < 0) throw new Refusal("unknown-anchor", `${id} is not in that queue.`);
    return index;
  };
  const after = insertAfter === undefined ? undefined : insertAfter === null ? 0 : find(insertAfter) + 1;
  const before = insertBefore === undefined ? undefined : insertBefore === null ? queue.length : find(insertBefore);
  if (after !== undefined && before !== undefined && after !== before) {
    throw new Refusal("not-adjacent", "insertAfter and insertBefore are not neighbours.");
  }
  return after ?? before;
}
