/** Runs in a worker, on the browser's own IndexedDB. `store.ts` calls these steps by name. */
import { systemRuntime } from "../../lib/io/runtime.ts";
import { Outbox } from "../../lib/outbox/outbox.ts";
import { openStore } from "../../lib/store/store.ts";
import { seededRandom } from "../support/fake-runtime.ts";

const LONG = "c/long";
const VOCABULARY = 50_000;
const WORDS_PER_MESSAGE = 55;
const random = seededRandom(1);

/** The word of that rank. Their frequencies follow Zipf's law, as a language's do. */
function wordOf(rank) {
  const letters = seededRandom(rank);
  const length = 3 + Math.floor(Math.log10(rank) * 1.2);
  return Array.from({ length }, () => "etaoinshrdlucmfwypvbgkjqxz"[Math.floor(letters() ** 2 * 26)]).join("");
}

const words = Array.from({ length: VOCABULARY }, (_, i) => i + 1);
const text = (count) => Array.from({ length: count }, () => words[Math.floor(VOCABULARY ** random()) - 1]).join(" ");
const message = (seq) => ({
  id: `m${seq}`,
  parentId: seq > 1 ? `m${seq - 1}` : null,
  seq,
  role: "user",
  parts: [{ type: "text", text: text(WORDS_PER_MESSAGE) }],
});

async function timed(work, runs = 1) {
  const times = [];
  for (let run = 0; run < runs; run++) {
    const start = performance.now();
    await work(run);
    times.push(performance.now() - start);
  }
  return Math.round(times.sort((a, b) => a - b)[runs >> 1] * 10) / 10;
}

const open = () =>
  openStore({
    indexedDB,
    locks: navigator.locks,
    // The steps index when they choose to.
    runtime: { ...systemRuntime, after: () => () => {} },
    signal: new AbortController().signal,
    onProblem: (problem) => reportError(new Error(problem.code)),
  });

const steps = {
  async fill(messages) {
    words.forEach((rank, i) => {
      words[i] = wordOf(rank);
    });
    const { threads, cache, search } = await open();
    const rows = Array.from({ length: messages / 20 }, (_, i) => ({ key: `c/${i}`, title: text(4), updatedAt: i }));
    await threads.put(...rows.map((row) => ({ ...row, archived: false })));
    const storeMs = await timed(async () => {
      for (let done = 0; done < messages; done += 200) {
        const [key, first] = done < messages / 5 ? [LONG, done] : [`c/${done / 200}`, 0];
        const window = Array.from({ length: 200 }, (_, i) => message(first + i + 1));
        await cache.write(key, { ns: "main" }, { messages: window, more: { before: first > 0, after: false } });
      }
    });
    const indexMs = await timed(() => search.catchUp());
    return { "store, ms a message": storeMs / messages, "index, ms a message": indexMs / messages };
  },

  /** Includes opening the database. */
  async search(ranks, prefixLength) {
    const query = ranks.map((rank, i) => wordOf(rank).slice(0, i === ranks.length - 1 ? prefixLength : undefined));
    let hits;
    const ms = await timed(async () => {
      hits = await (await open()).search.query(query.join(" "));
    });
    if (hits.length === 0) throw new Error(`nothing was found for ${query}`);
    return ms;
  },

  async read() {
    const { cache, threads, outboxes } = await open();
    const window = (key, before) => timed(() => cache.read(key, { ns: "main", before }), 21);
    const outbox = await Outbox.open(outboxes.storage(LONG), systemRuntime);
    const entry = () => ({ id: crypto.randomUUID(), ts: 1, protocol: "p", command: { method: "m", params: [{}] } });
    const accept = () =>
      outboxes.accept(outbox, { offerId: crypto.randomUUID(), fromDraft: true }, (draft) => draft.add(entry()));
    const alone = await timed(accept, 21);
    await Promise.all(Array.from({ length: 1000 }, () => outbox.enqueue(entry())));
    return {
      "20 messages of the long thread, ms": await window(LONG, 20),
      "200 messages of the long thread, ms": await window(LONG, 200),
      "50 rows of the list, ms": await timed(() => threads.page({ archived: false, limit: 50 }), 21),
      "accept a message, ms": alone,
      "accept with 1,000 waiting, ms": await timed(accept, 21),
    };
  },
};

self.onmessage = ({ data: [name, ...args] }) => steps[name](...args).then(postMessage, reportError);
