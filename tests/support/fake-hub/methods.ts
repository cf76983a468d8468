import { conflict, invalid, Refusal } from "./errors.ts";

const PAGE_ITEMS = 40;
const FLAGS =
  "includeConversation includeThinking includeToolCalls includeToolCallIntents includeSystemMessages includeDiagnostics";

const MODELS = [
  { provider: "fake", model: "small", displayName: "Small", reasoningEffortLevels: ["low", "high"] },
  { provider: "fake", model: "large", displayName: "Large" },
];

/** The items before `end`, grouped by turn, and the cursor to those before them. */
function page({ data }, end, itemLimit) {
  if (itemLimit > PAGE_ITEMS) throw invalid("itemLimit is above 40");
  const start = Math.max(0, end - (itemLimit > 0 ? itemLimit : PAGE_ITEMS));
  const turns = [];
  for (const item of data.items.slice(start, end)) {
    if (turns.at(-1)?.id !== item.turnId) turns.push({ ...data.turns[item.turnId], items: [] });
    turns.at(-1).items.push(item);
  }
  return { turns, cursor: start > 0 ? `${data.id}@${start}` : undefined };
}

/** A list in pages of two, the first of which is empty. */
const listing = (name) => [
  "ref scope cursor limit",
  ({ session }, { cursor }) => {
    const rows = session.data[name];
    const from = cursor ? Number(cursor.slice(1)) : 0;
    const to = cursor ? from + 2 : 0;
    const complete = to >= rows.length;
    return {
      [name]: rows.slice(from, to),
      page: { complete, nextCursor: complete ? undefined : `c${to}`, issues: [] },
    };
  },
];

function checkModel({ modelProvider, model }) {
  if (MODELS.some((row) => row.provider === modelProvider && row.model === model)) return `${modelProvider}/${model}`;
  throw new Refusal(-32014, "hubLaunch", `unknown model ${model}`);
}

/** Every method but the retry-safe ones: the keys that it takes, and what it does. */
export const METHODS = {
  "thread/list": [
    "limit cursor searchTerm statuses sourceIds includeSubagents sortKey sortDirection",
    ({ hub }, { limit = 100 }) => {
      const sessions = hub.sessions.toReversed().sort((a, b) => b.data.updatedAt - a.data.updatedAt);
      return { data: sessions.slice(0, limit).map((session) => session.thread) };
    },
  ],
  "thread/read": [
    `ref includeTurns subscribe replaceSubscription itemLimit requestGeneration heldSnapshot ${FLAGS}`,
    ({ session, peer }, { includeTurns, subscribe, replaceSubscription, itemLimit, requestGeneration }) => {
      const { turns, cursor } = includeTurns ? page(session, session.data.items.length, itemLimit) : {};
      if (replaceSubscription) peer.subscriptions.clear();
      if (subscribe) peer.subscriptions.add(session.ref);
      const overlay = [...session.overlay.values()];
      return {
        thread: { ...session.thread, turns },
        olderCursor: cursor,
        overlay,
        requestGeneration,
        ...session.generation,
      };
    },
  ],
  "thread/turns/list": [
    `ref cursor itemLimit ${FLAGS}`,
    ({ session }, { cursor, itemLimit }) => {
      if (!cursor || /^\d+$/.test(cursor)) throw invalid("a cursor is required");
      const [id, end] = cursor.split("@");
      if (id !== session.data.id) {
        throw new Refusal(-32602, "transcriptItemCursorStale", "cursor is stale", { retryDisposition: "automatic" });
      }
      const older = page(session, Number(end), itemLimit);
      return { data: older.turns, nextCursor: older.cursor, ...session.generation };
    },
  ],
  "thread/unsubscribe": ["ref", ({ peer }, { ref }) => void peer.subscriptions.delete(ref)],
  "thread/start": [
    "cwd modelProvider model reasoningEffort",
    ({ hub }, { cwd, reasoningEffort, ...model }) => {
      if (!cwd?.startsWith("/")) throw invalid("cwd must be an absolute path");
      const session = hub.addSession({
        cwd,
        ...(model.model && { model: checkModel(model) }),
        fields: { reasoningEffort },
      });
      return { thread: session.thread, turn: { id: "" } };
    },
  ],
  "thread/resume": [
    "ref",
    ({ session }) => {
      session.resume();
      return { thread: session.thread };
    },
  ],
  "thread/fork": [
    "ref sourceItemKey deferInput aside",
    ({ hub, session: { data } }, { sourceItemKey, aside }) => {
      const end = aside ? data.items.length : data.items.findIndex((item) => item.transcriptKey === sourceItemKey);
      if (!aside && data.items[end]?.type !== "userMessage") throw invalid("sourceItemKey is not a user message");
      const { items, turns, entries, counter, cwd } = structuredClone(data);
      const fork = hub.addSession({ items: items.slice(0, end), turns, entries, counter, cwd, live: false });
      return { thread: fork.thread, originalInput: items[end]?.text };
    },
  ],
  "evener/thread/name/set": [
    "ref name",
    ({ hub, session }, { name }) => {
      session.data.name = name;
      session.notify("evener/thread/name/changed", { name });
      hub.listChanged();
    },
  ],
  "thread/model/set": [
    "ref modelProvider model clientMutationId expectedInstanceId expectedBootGeneration",
    ({ hub, session }, { ref: _, modelProvider, model, ...fence }) => {
      const isFenced = fence.expectedBootGeneration === session.generation.bootGeneration && fence.clientMutationId;
      if (hub.version.endsWith("v8") ? !isFenced : Object.keys(fence).length > 0) throw invalid("wrong model fence");
      if (session.isBusy) throw conflict("turn is already active");
      session.data.model = checkModel({ modelProvider, model });
      session.notify("thread/model/changed", { modelProvider, model });
    },
  ],
  "thread/reasoning-effort/set": [
    "ref reasoningEffort",
    ({ session }, { reasoningEffort }) => {
      session.data.fields.reasoningEffort = reasoningEffort;
      session.notify("thread/reasoning-effort/changed", { reasoningEffort });
    },
  ],
  "thread/compact/start": [
    "ref",
    ({ session }) => {
      const turnId = `t_${session.nextNumber()}`;
      session.data.turns[turnId] = { id: turnId, status: "completed", itemsView: "fragment" };
      session.record(turnId, {
        type: "systemMessage",
        eventKind: "compaction",
        description: "Context summary",
        text: "Summary",
      });
    },
  ],
  "thread/shutdown": [
    "ref",
    ({ session }) => {
      if (session.isBusy) session.endTurn("interrupted");
      session.kill({ announced: true });
    },
  ],
  "goal/set": [
    "ref objective",
    ({ session }, { objective }) => {
      session.data.fields.goal = objective ? { objective, status: "active", iterations: 0 } : undefined;
      session.notify("evener/goal/updated", { goal: session.data.fields.goal ?? null });
      return { started: false };
    },
  ],
  "evener/session/delete": [
    "ref",
    ({ hub, session }) => {
      if (session.data.live) return { deleted: [], skipped: [{ id: session.data.id, reason: "session is running" }] };
      hub.deleteSession(session);
      return { deleted: [session.data.id], skipped: [] };
    },
  ],
  "evener/sandbox/escalation/resolve": [
    "ref escalationId approve",
    ({ hub, session }, { escalationId, approve }) => {
      if (!session.escalations.has(escalationId)) throw conflict("escalation is not pending");
      hub.state.applied.push({ ref: session.ref, method: "evener/sandbox/escalation/resolve" });
      session.resolveEscalation(escalationId, approve);
    },
  ],
  "evener/tasks/list": ["ref", ({ session }) => ({ data: session.data.tasks })],
  "evener/thread/jobs/list": listing("jobs"),
  "evener/thread/delegates/list": listing("delegates"),
  "evener/jobs/output": [
    "ref jobId maxBytes beforeBytes",
    ({ session }, { jobId, maxBytes = 4096, beforeBytes }) => {
      const { output, retainedStartBytes = 0 } = session.data.jobs.find((job) => job.jobId === jobId);
      const all = Buffer.from(output);
      const end = beforeBytes ?? all.length;
      const totals = { totalBytes: all.length, retainedStartBytes };
      if (end <= retainedStartBytes && retainedStartBytes > 0)
        throw new Refusal(-32014, "jobOutputPruned", "pruned", totals);
      const offsetBytes = Math.max(retainedStartBytes, end - Math.min(maxBytes, 65_536));
      const data = all.subarray(offsetBytes, end).toString("base64");
      return { data: { offsetBytes, bytesReturned: end - offsetBytes, ...totals, encoding: "base64", data } };
    },
  ],
  "evener/delegate/stop": [
    "ref delegateId",
    ({ session }, { delegateId }) => {
      const delegate = session.data.delegates.find((row) => row.delegateId === delegateId);
      Object.assign(delegate, { status: "idle", outcome: "stopped" });
      session.notify("evener/delegate/updated", {
        delegate: { ...delegate, projectionRevision: session.nextNumber() },
      });
      return { outcome: "stopping" };
    },
  ],
  "model/list": ["cwd harness", () => ({ data: MODELS })],
  "evener/projects/recent": ["limit", ({ hub }) => ({ data: hub.folders })],
  "evener/path/validate": [
    "path kind",
    (_, { path }) => ({ path: path.replace(/^~/, "/home/user"), valid: /^[~/]/.test(path) }),
  ],
  "evener/paths/complete": [
    "prefix limit includeFiles",
    ({ hub }, { prefix }) => ({ data: hub.folders.filter((folder) => folder.startsWith(prefix)) }),
  ],
  "evener/search": [
    "query scope",
    ({ hub }, { query }) => ({
      live: [],
      past: [],
      inSessions: hub.sessions.flatMap(({ data: { id, ref, name, items } }) => {
        const text = items.find((item) => item.text?.includes(query))?.text;
        return text ? { id, ref, title: name, hits: [{ snippet: [{ text, match: true }] }] } : [];
      }),
    }),
  ],
};
