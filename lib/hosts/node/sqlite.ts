import { DatabaseSync, type StatementSync } from "node:sqlite";
import type { SqlDriver } from "../../agent/sql/driver.ts";
import { openSqlStore } from "../../agent/sql/store.ts";
import type { AgentStore } from "../../agent/store.ts";
import { ProblemError } from "../../model/problem.ts";

export type SqliteStore = AgentStore & { close(): void };

/** From https://sqlite.org/rescode.html. An extended code holds one of these in its low byte. */
const RESULT = { busy: 5, corrupt: 11, full: 13, notADatabase: 26 };

/** Opens or creates a thread database, and keeps other processes out of it until `close`. */
export async function openSqliteStore(file: string): Promise<SqliteStore> {
  const database = new DatabaseSync(file);
  try {
    // Two hosts on one file would each run the same queue. The lock dies with the process.
    database.exec("PRAGMA locking_mode = EXCLUSIVE");
    const store = await openSqlStore(driverOf(database));
    database.exec("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA secure_delete = ON");
    database.exec("BEGIN EXCLUSIVE; COMMIT");
    return { ...store, close: () => database[Symbol.dispose]() };
  } catch (error) {
    database.close();
    throw named(error);
  }
}

export function driverOf(database: DatabaseSync): SqlDriver {
  const prepared = new Map<string, StatementSync>();
  const prepare = (sql: string) => {
    const statement = prepared.get(sql) ?? database.prepare(sql);
    prepared.set(sql, statement);
    return statement;
  };
  const naming = <Result>(work: () => Result): Result => {
    try {
      return work();
    } catch (error) {
      // After some errors, such as a full disk, SQLite has rolled back by itself.
      if (database.isTransaction) database.exec("ROLLBACK");
      throw named(error);
    }
  };
  return {
    all: (sql, ...params) => naming(() => prepare(sql).all(...params)),
    batch: (statements) =>
      naming(() => {
        prepare("BEGIN").run();
        for (const [sql, ...params] of statements) prepare(sql).run(...params);
        prepare("COMMIT").run();
      }),
  };
}

function named(error: unknown): unknown {
  if (!(error instanceof Error && "errcode" in error)) return error;
  switch (Number(error.errcode) & 0xff) {
    case RESULT.full:
      return new ProblemError("storage-full", error.message);
    case RESULT.busy:
      return new ProblemError("unexpected", "another process has the database open");
    case RESULT.corrupt:
    case RESULT.notADatabase:
      return new ProblemError("storage-corrupt", error.message);
    default:
      return error;
  }
}
