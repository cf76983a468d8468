import { Serial } from "../../io/serial.ts";
import type { Message } from "../../model/message.ts";
import { ProblemError } from "../../model/problem.ts";
import type { ListedThread } from "../../model/thread.ts";
import type { AgentStore, Chunk, Commit, Fork, ThreadChange, ThreadRecord } from "../store.ts";
import type { SqlDriver, SqlStatement } from "./driver.ts";
import { Pieces } from "./pieces.ts";
import { ensureSchema } from "./schema.ts";

/** No thread has an empty id. */
const LIST = "";

/** The thread host's store on any SQLite. It fails with `storage-newer` or `storage-corrupt`, having written nothing. */
export async function openSqlStore(driver: SqlDriver): Promise<AgentStore> {
  await ensureSchema(driver);
  const pieces = new Pieces(driver);
  await pieces.ensureTable();
  const writes = new Serial();

  /** A query's first parameter is its thread. */
  async function values<Value>(...statement: SqlStatement): Promise<Value[]> {
    const read = async () => {
      const rows = (await driver.all(...statement)) as { json: string }[];
      if (!driver.maxValueChars) return rows.map(({ json }) => json);
      return Promise.all(rows.map(({ json }) => pieces.read(String(statement[1]), json)));
    };
    // No write may come between a row and its pieces.
    const texts = await (driver.maxValueChars ? writes.run(read) : read());
    try {
      return texts.map((json) => JSON.parse(json));
    } catch {
      throw new ProblemError("storage-corrupt", "a row is not valid JSON");
    }
  }

  async function seq(...statement: SqlStatement): Promise<number | undefined> {
    return ((await driver.all(...statement)) as { seq: number }[])[0]?.seq;
  }

  return {
    list: () => values<ListedThread>("SELECT json FROM sidewire_list"),
    async load(id) {
      const [record] = await values<ThreadRecord>("SELECT json FROM sidewire_threads WHERE thread = ?", id);
      const lastSeq = (await seq("SELECT max(seq) AS seq FROM sidewire_messages WHERE thread = ?", id)) ?? 0;
      // The thread's next messages would overwrite those past its head.
      if (lastSeq > (Number(record?.headSeq) || 0)) {
        throw new ProblemError("storage-corrupt", "the thread's record is missing or behind its messages");
      }
      if (!record) return undefined;
      return {
        record,
        forks: await values<Fork>("SELECT json FROM sidewire_forks WHERE thread = ?", id),
        chunks: await values<Chunk>("SELECT json FROM sidewire_chunks WHERE thread = ? ORDER BY position", id),
      };
    },
    messages: (id, from, to) =>
      values<Message>(
        "SELECT json FROM sidewire_messages WHERE thread = ? AND seq BETWEEN ? AND ? ORDER BY seq",
        id,
        from,
        to,
      ),
    seqOf: (id, messageId) => seq("SELECT seq FROM sidewire_messages WHERE thread = ? AND id = ?", id, messageId),
    watermark: async (id, clientId) =>
      (await seq("SELECT seq FROM sidewire_watermarks WHERE thread = ? AND client = ?", id ?? LIST, clientId)) ?? 0,
    commit: (commit) => writes.run(() => driver.batch([...statementsOf(commit, pieces)])),
  };
}

function* statementsOf({ remove, thread, watermarks = [] }: Commit, pieces: Pieces): Generator<SqlStatement> {
  if (remove !== undefined) {
    for (const table of ["list", "threads", "messages", "forks", "chunks"]) {
      yield [`DELETE FROM sidewire_${table} WHERE thread = ?`, remove];
    }
    yield* pieces.remove(remove);
  }
  if (thread) yield* threadStatements(thread, pieces);
  for (const { threadId, clientId, seq } of watermarks) {
    yield ["INSERT OR REPLACE INTO sidewire_watermarks VALUES (?, ?, ?)", threadId ?? LIST, clientId, seq];
  }
}

function* threadStatements(change: ThreadChange, pieces: Pieces): Generator<SqlStatement> {
  const { id, listed, record, messages = [], forks = [], chunks = [] } = change;
  if (listed) yield ["INSERT OR REPLACE INTO sidewire_list VALUES (?, ?)", id, JSON.stringify(listed)];
  if (record) {
    yield ["INSERT OR REPLACE INTO sidewire_threads VALUES (?, ?)", id, yield* pieces.write(id, "record", record)];
  }
  if (messages.length > 0) yield ["DELETE FROM sidewire_chunks WHERE thread = ?", id];
  for (const message of messages) {
    yield [
      "INSERT INTO sidewire_messages VALUES (?, ?, ?, ?) ON CONFLICT (thread, seq) DO UPDATE SET json = excluded.json",
      id,
      message.seq,
      message.id,
      yield* pieces.write(id, `message ${message.seq}`, message),
    ];
  }
  for (const fork of forks) {
    yield ["INSERT OR REPLACE INTO sidewire_forks VALUES (?, ?, ?)", id, fork.parentSeq, JSON.stringify(fork)];
  }
  for (const chunk of chunks) {
    yield [
      "INSERT INTO sidewire_chunks SELECT ?, coalesce(max(position), 0) + 1, ? FROM sidewire_chunks WHERE thread = ?",
      id,
      JSON.stringify(chunk),
      id,
    ];
  }
}
