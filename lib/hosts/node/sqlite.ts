import Database from "better-sqlite3";
import type { SqlDriver, SqlStatement } from "../../agent/sql/driver.ts";
import { openSqlStore } from "../../agent/sql/store.ts";
import type { AgentStore } from "../../agent/store.ts";
import { ProblemError } from "../../model/problem.ts";

export type SqliteStore = AgentStore & { close(): void };

/** Opens or creates a thread database, and keeps other processes out of it until `close`. */
export async function openSqliteStore(file: string): Promise<SqliteStore> {
  const database = new Database(file, { timeout: 0 });
  try {
    // Two hosts on one file would each run the same queue. The lock dies with the process.
    database.pragma("locking_mode = EXCLUSIVE");
    const store = await openSqlStore(driverOf(database));
    database.pragma("journal_mode = WAL");
    database.pragma("synchronous = FULL");
    database.pragma("secure_delete = ON");
    database.exec("BEGIN EXCLUSIVE; COMMIT");
    return { ...store, close: () => void database.close() };
  } catch (error) {
    database.close();
    throw named(error);
  }
}

function driverOf(database: Database.Database): SqlDriver {
  const prepared = new Map<string, Database.Statement>();
  const prepare = (sql: string) => {
    const statement = prepared.get(sql) ?? database.prepare(sql);
    prepared.set(sql, statement);
    return statement;
  };
  const batch = database.transaction((statements: readonly SqlStatement[]) => {
    for (const [sql, ...params] of statements) prepare(sql).run(params);
  });
  return {
    all: (sql, ...params) => naming(() => prepare(sql).all(params)),
    batch: (statements) => naming(() => batch(statements)),
  };
}

function naming<Result>(work: () => Result): Result {
  try {
    return work();
  } catch (error) {
    throw named(error);
  }
}

function named(error: unknown): unknown {
  if (!(error instanceof Database.SqliteError)) return error;
  if (error.code === "SQLITE_FULL") return new ProblemError("storage-full", error.message);
  if (error.code === "SQLITE_BUSY") return new ProblemError("unexpected", "another process has the database open");
  return /^SQLITE_(CORRUPT|NOTADB)/.test(error.code) ? new ProblemError("storage-corrupt", error.message) : error;
}
