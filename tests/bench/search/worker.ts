/** Runs in a worker, on the browser's own IndexedDB. `search.ts` calls these steps by name. */
import { openDB } from "idb";
import { systemRuntime } from "../../../lib/io/runtime.ts";
import { textOf } from "../../../lib/model/message.ts";
import { DATABASE } from "../../../lib/store/schema.ts";
import { joinTerms } from "../../../lib/store/search/pages.ts";
import { termsOf } from "../../../lib/store/search/terms.ts";
import { openStore } from "../../../lib/store/store.ts";
import { wordAt, wordOf } from "../words.ts";

const THREAD_MESSAGES = 200;
const WORDS_PER_MESSAGE = 55;
/** These go through the store and its indexer, and are timed. The rest are put in place, which is quicker. */
const TIMED_THREADS = 5;

const text = (count) => Array.from({ length: count }, () => wordAt(Math.random())).join(" ");
const messages = () =>
  Array.from({ length: THREAD_MESSAGES }, (_, index) => ({
    id: `m${index + 1}`,
    parentId: index ? `m${index}` : null,
    seq: index + 1,
    role: "user",
    parts: [{ type: "text", text: text(WORDS_PER_MESSAGE) }],
  }));

async function timed(work) {
  const start = performance.now();
  await work();
  return performance.now() - start;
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

async function putInPlace(rows) {
  const database = await openDB(DATABASE);
  for (const { key: thread, updatedAt: at } of rows) {
    const tx = database.transaction(["cachedMessages", "documents"], "readwrite", { durability: "relaxed" });
    for (const message of messages()) {
      const { id, seq, parentId: previous } = message;
      const key = [thread, "main", id];
      tx.objectStore("cachedMessages").put({ message, order: [thread, "main", seq], previous, bytes: 0, at }, key);
      tx.objectStore("documents").add({ at, seq, key, terms: joinTerms(termsOf(textOf(message))) });
    }
    await tx.done;
  }
}

const steps = {
  async fill(count) {
    const { threads, cache, search } = await open();
    const row = (_, index) => ({ key: `c/${index}`, title: text(4), updatedAt: index, archived: false });
    const rows = Array.from({ length: count / THREAD_MESSAGES }, row);
    await threads.put(...rows);
    await putInPlace(rows.slice(0, -TIMED_THREADS));
    await search.catchUp();
    const storeMs = await timed(async () => {
      for (const { key } of rows.slice(-TIMED_THREADS))
        await cache.write(key, { ns: "main" }, { messages: messages(), more: { before: false, after: false } });
    });
    const indexMs = await timed(() => search.catchUp());
    return { store: storeMs / TIMED_THREADS / THREAD_MESSAGES, index: indexMs / TIMED_THREADS / THREAD_MESSAGES };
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
};

self.onmessage = ({ data: [name, ...args] }) => steps[name](...args).then(postMessage, reportError);
