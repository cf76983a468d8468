import { conflict, invalid, Refusal } from "./errors.ts";
import { textOfInput } from "./session.ts";

const MAX_IMAGES = 8;
const INPUT_KEYS = { text: "text mentions", image: "mediaType data name", skill: "name", command: "name" };

export function checkKeys(params, allowed) {
  const unknown = Object.keys(params).find((key) => !allowed.split(" ").includes(key));
  if (unknown) throw invalid(`unknown field "${unknown}"`);
}

function checkInput(input) {
  if (!input?.length) throw invalid("input is required");
  if (input.filter(({ type }) => type === "image").length > MAX_IMAGES) throw invalid("too many images");
  for (const { type, ...fields } of input) {
    if (!INPUT_KEYS[type]) throw invalid(`unknown input type "${type}"`);
    checkKeys(fields, INPUT_KEYS[type]);
  }
}

function takeQueued(session, { index, expectedEntryId }) {
  const { queue, journal } = session.data;
  const entry = queue[index];
  if (!entry || entry.entryId !== expectedEntryId) throw conflict("queue entry changed");
  journal[entry.clientMutationId].state = "removed";
  session.setQueue(queue.toSpliced(index, 1));
  return entry;
}

function steer(session, entry) {
  session.data.steering.push(entry);
  session.data.parked = false;
  session.advance();
  return { state: "pending" };
}

/** Each retry-safe method: its own keys, and what it does the first time. */
const MUTATIONS = {
  "turn/start": [
    "input",
    (session, entry) => {
      if (session.isBusy) throw conflict("turn is already active");
      entry.turnId = session.open(entry);
      return { state: "pending", turnId: entry.turnId, result: { turn: { id: entry.turnId, status: "inProgress" } } };
    },
  ],
  "turn/queue": [
    "input",
    (session, entry) => {
      session.setQueue([...session.data.queue, { ...entry, entryId: `queue_${session.nextNumber()}` }]);
      session.data.parked = false;
      session.advance();
      return { state: "pending" };
    },
  ],
  "turn/steer": ["input", steer],
  "turn/promoteQueuedAsSteer": [
    "index expectedEntryId",
    (session, entry, params) => steer(session, { ...entry, input: takeQueued(session, params).input }),
  ],
  "turn/drainAsSteer": [
    "expectedQueueRevision",
    (session, entry, { expectedQueueRevision }) => {
      const { queue, revision, journal } = session.data;
      if (queue.length === 0) throw conflict("queue is empty");
      if (revision !== expectedQueueRevision) throw conflict("queue revision changed");
      for (const { clientMutationId } of queue) journal[clientMutationId].state = "removed";
      session.setQueue([]);
      const text = queue.map(({ input }) => textOfInput(input)).join("\n\n");
      return steer(session, { ...entry, input: [{ type: "text", text }] });
    },
  ],
  "turn/cancelQueued": [
    "index expectedEntryId",
    (session, _, params) => ({
      state: "removed",
      result: { removedText: textOfInput(takeQueued(session, params).input) },
    }),
  ],
  "turn/interrupt": [
    "",
    (session) => {
      if (!session.isBusy) throw conflict("session is not processing");
      const { turnId } = session.data.running;
      session.endTurn("interrupted");
      return { state: "reflected", turnId };
    },
  ],
  "thread/clear": [
    "",
    (session) => {
      if (session.isBusy || session.data.queue.length > 0 || session.data.askPending) throw conflict("session is busy");
      session.clear();
      return { state: "reflected", result: { thread: session.thread, ref: session.ref } };
    },
  ],
};

export const isMutation = (method) => Object.hasOwn(MUTATIONS, method);

/** Runs a mutation through the session's journal, which remembers refusals too. */
export function mutate(hub, method, params) {
  const [keys, apply] = MUTATIONS[method];
  const { clientMutationId, expectedInstanceId, input } = params;
  checkKeys(params, `ref clientMutationId expectedInstanceId ${keys}`);
  if (!clientMutationId?.trim()) throw invalid("clientMutationId is required");
  if (!expectedInstanceId) throw invalid("expectedInstanceId is required");
  if (keys === "input") checkInput(input);
  const session = hub.target(params.ref);
  let record = session.data.journal[clientMutationId];
  if (expectedInstanceId !== session.data.id && !(record && method === "thread/clear")) {
    throw conflict("thread instance is stale");
  }
  session.resume();

  const payload = JSON.stringify([method, params]);
  if (record && record.payload !== payload) {
    throw new Refusal(-32600, "invalidParams", "client mutation ID reused with a different method or payload");
  }
  const disposition = record ? "replayed" : "applied";
  if (!record) {
    try {
      record = { payload, ...apply(session, { clientMutationId, method, input }, params) };
      hub.state.applied.push({ ref: session.ref, method, input });
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      record = { payload, refusal: error.message };
    }
    session.data.journal[clientMutationId] = record;
  }
  if (record.refusal) throw conflict(record.refusal, "journaledRejection");
  const { state: projectionState, turnId, result } = record;
  return { ...result, receipt: { clientMutationId, disposition, projectionState, threadId: session.data.id, turnId } };
}
