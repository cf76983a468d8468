import { describe, expect, test } from "vitest";
import { foldFields } from "../../../lib/appwire/driver/fields.ts";
import { Waiting } from "../../../lib/appwire/driver/waiting.ts";
import { openQuestions } from "../../../lib/appwire/thread/questions.ts";
import { v3 } from "../../../lib/appwire/v3/dialect.ts";
import { TurnTranscript } from "../../../lib/appwire/v3/transcript.ts";
import { hasFixtures, readFixtureLines } from "../../support/shared.ts";

const TRACES = [
  "streaming-turn",
  "tools-and-images",
  "question-and-approval",
  "queue-and-steer",
  "interrupt",
  "lost-socket",
  "daemon-death",
  "saved-history",
  "jobs-and-delegates",
];

/** Folds a trace up to its last read, and calls `step` after each frame. */
function replay(name, step = () => {}) {
  const lines = readFixtureLines(`appwire/v3/${name}.jsonl`);
  const last = lines.findLast(({ data }) => data.result?.thread?.turns);
  const [transcript, waiting, requests] = [new TurnTranscript(), new Waiting(), new Map()];
  let thread;
  for (const { dir, data } of lines.slice(0, lines.indexOf(last))) {
    const request = requests.get(data.id);
    if (dir === "out") requests.set(data.id, data);
    else if (data.result && request.method === "thread/turns/list") transcript.older().take(data.result);
    else if (data.result && request.params.subscribe) {
      transcript.read().take(data.result);
      thread = data.result.thread;
      waiting.setQueue(thread.evener.queue);
    } else if (thread && data.params?.ref === thread.evener.ref) {
      transcript.fold(data);
      thread = foldFields(thread, data);
      if (data.params.queue) waiting.setQueue(data.params.queue);
    }
    step(transcript, thread);
  }
  return { transcript, thread, waiting, read: last.data.result };
}

const comparable = ({ turns }) => turns.map(({ usage: _usage, itemsView: _view, ...turn }) => turn);

describe.skipIf(!hasFixtures)("recorded v3 traffic", () => {
  test.each(TRACES)("%s folds to the hub's own read", (name) => {
    const { transcript, thread, waiting, read } = replay(name);
    const fresh = new TurnTranscript();
    fresh.read().take(read);
    expect(comparable(transcript)).toEqual(comparable(fresh));
    expect(transcript.turns.map(({ id }) => id)).toEqual(read.thread.turns.map(({ id }) => id));
    expect(waiting.queued.map(({ entryId }) => entryId)).toEqual(read.thread.evener.queue.ids ?? []);
    expect(thread.status.type).toBe(name === "daemon-death" ? "awaiting" : read.thread.status.type);
  });

  test("a saved call is joined with its result from another page", () => {
    const calls = [];
    replay("saved-history", ({ turns }, thread) => {
      if (thread?.status.type === "notLoaded")
        calls.push(turns.flatMap(({ items }) => items.filter((item) => item.callId)));
    });
    expect([calls[0], calls.at(-1)]).toMatchObject([
      [],
      [{ argumentsJson: '{"command":"echo Monday"}', output: "Monday\n[exit 0]", status: "completed" }],
    ]);
  });

  test.each([
    ["daemon-death", true],
    ["saved-history", false],
  ])("the saved turn of %s is cut off: %s", (name, isCutOff) => {
    const seen = new Set();
    replay(name, (transcript, thread) => thread?.status.type === "notLoaded" && seen.add(transcript.isCutOff));
    expect([...seen]).toEqual([isCutOff]);
  });

  test("a question is open from its call until its answer", () => {
    const open = [];
    replay("question-and-approval", ({ turns }) => open.push(openQuestions(turns) !== undefined));
    expect(open.filter((isOpen, index) => isOpen !== open[index - 1])).toEqual([false, true, false]);
  });
});

describe("a fork point", () => {
  const said = (id, index) => ({
    type: "userMessage",
    text: "go on",
    clientMutationId: id,
    transcriptEntryIndex: index,
  });

  /** A hub whose copy of the session has two pages. */
  function forkPoint(status, item) {
    const calls = [];
    const pages = {
      undefined: { data: [{ items: [said("later", 12)] }, {}], nextCursor: "10" },
      10: { data: [{ items: [said("earlier", 2)] }, { items: [said("meant", 9)] }] },
    };
    const rpc = {
      async request(method, { ref, cursor }) {
        calls.push(`${method} ${ref}`);
        return method === "thread/fork" ? { thread: { evener: { ref: "copy" } } } : pages[cursor];
      },
      http: async (path) => calls.push(path) && Response.json({}),
    };
    return { calls, point: v3.forkPoint(rpc, { status: { type: status }, evener: { ref: "own" } }, item) };
  }

  test("of a saved session is the message's own place", async () => {
    const { calls, point } = forkPoint("notLoaded", said("meant", 9));
    expect([await point, calls]).toEqual([{ sourceTurnId: "9" }, []]);
  });

  test("of a running session is its place in a copy, which is then deleted", async () => {
    const { calls, point } = forkPoint("awaiting", said("meant", 2));
    expect(await point).toEqual({ sourceTurnId: "9" });
    expect(calls).toEqual([
      "thread/fork own",
      "thread/turns/list copy",
      "thread/turns/list copy",
      "/api/sessions/copy/delete",
    ]);
  });

  test("is refused for a message that the copy lacks, and the copy still goes", async () => {
    const { calls, point } = forkPoint("active", said("unsaved", 2));
    await expect(point).rejects.toThrow("refused");
    expect(calls.at(-1)).toBe("/api/sessions/copy/delete");
  });
});
