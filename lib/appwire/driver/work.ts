import type { Job, Task, Work } from "../../model/work.ts";
import type { Activity } from "../dialect.ts";
import type { Notification } from "../wire.ts";
import type { Hub } from "./hub.ts";
import { refresher } from "./refresher.ts";

const REST_MS = 300;

type WireTask = { readonly id: number; readonly description: string; readonly status: string };

const TASK_STATUS: Record<string, Task["status"]> = { in_progress: "running", done: "done", cancelled: "cancelled" };
const JOB_STATUS: Record<string, Job["status"]> = {
  running: "running",
  failed: "failed",
  exhausted: "failed",
  cancelled: "stopped",
  stopped: "stopped",
};

/** A thread's tasks, jobs and delegates, which a hub lists apart and only says when to list again. */
export class WorkLists {
  lists: Pick<Work, "tasks" | "jobs" | "delegates"> = { tasks: [], jobs: [], delegates: [] };
  /** Absent until the hub has answered. */
  activity: Activity | undefined;
  readonly #revisions = new Map<string, number>();
  readonly #readTasks: () => void;
  readonly #readActivity: () => void;

  constructor(hub: Hub, ref: string, changed: () => void, signal: AbortSignal) {
    // A list that cannot be read stays as it was, until the next change or connection.
    const follow = (read: () => Promise<void>) =>
      refresher(hub.runtime, REST_MS, signal, () => read().then(changed, () => {}));
    this.#readTasks = follow(async () => {
      const { data } = await hub.request<{ data: WireTask[] | null }>("evener/tasks/list", { ref });
      const tasks = (data ?? []).map(({ id, description, status }) => ({
        id: String(id),
        description,
        status: TASK_STATUS[status] ?? "open",
      }));
      this.lists = { ...this.lists, tasks };
    });
    this.#readActivity = follow(async () => {
      this.activity = (await hub.dialect?.activity(hub, ref)) ?? this.activity;
      if (this.activity) this.lists = { ...this.lists, ...translate(this.activity) };
    });
    const notified = (notification: Notification) => {
      if (notification.params.ref === ref) this.#fold(notification);
    };
    hub.listen({ notified }, signal);
  }

  refresh(): void {
    this.#readTasks();
    this.#readActivity();
  }

  #fold({ method, params }: Notification): void {
    if (method === "evener/task/updated") this.#readTasks();
    else if (method === "evener/delegate/updated") {
      // It may repeat for every chunk that the delegate streams.
      const { delegateId, projectionRevision } = params.delegate;
      if (projectionRevision <= (this.#revisions.get(delegateId) ?? -1)) return;
      this.#revisions.set(delegateId, projectionRevision);
      this.#readActivity();
    } else if (/^evener\/(jobs?|thread\/activity)\//.test(method)) this.#readActivity();
  }
}

function translate({ jobs, delegates }: Activity): Pick<Work, "jobs" | "delegates"> {
  return {
    jobs: jobs.map(({ jobId, description, command, status, exitCode }) => ({
      id: jobId,
      description: description || command || jobId,
      command,
      status: JOB_STATUS[status] ?? "done",
      exitCode,
    })),
    delegates: delegates.map(({ delegateId, description, task, status, outcome = "" }) => ({
      id: delegateId,
      ns: delegateId,
      description: description || task || delegateId,
      status: JOB_STATUS[status] ?? JOB_STATUS[outcome] ?? "done",
    })),
  };
}
