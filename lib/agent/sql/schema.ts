import { ProblemError } from "../../model/problem.ts";
import type { SqlDriver } from "./driver.ts";

const FORMAT = 1;

/** The format is a row, since a Durable Object has no `user_version`. The prefix leaves room for an embedder's tables. */
const TABLES = {
  format: "(version INTEGER NOT NULL)",
  list: "(thread TEXT PRIMARY KEY, json TEXT NOT NULL) WITHOUT ROWID",
  threads: "(thread TEXT PRIMARY KEY, json TEXT NOT NULL) WITHOUT ROWID",
  messages: `(thread TEXT NOT NULL, seq INTEGER NOT NULL, id TEXT NOT NULL, json TEXT NOT NULL,
    PRIMARY KEY (thread, seq), UNIQUE (thread, id))`,
  forks:
    "(thread TEXT NOT NULL, parent INTEGER NOT NULL, json TEXT NOT NULL, PRIMARY KEY (thread, parent)) WITHOUT ROWID",
  chunks:
    "(thread TEXT NOT NULL, position INTEGER NOT NULL, json TEXT NOT NULL, PRIMARY KEY (thread, position)) WITHOUT ROWID",
  watermarks:
    "(thread TEXT NOT NULL, client TEXT NOT NULL, seq INTEGER NOT NULL, PRIMARY KEY (thread, client)) WITHOUT ROWID",
};

/** Creates the tables in a database that has none of them, and refuses one that this release cannot read. */
export async function ensureSchema(driver: SqlDriver): Promise<void> {
  const tables = await driver.all("SELECT name FROM sqlite_master WHERE type = 'table' AND name GLOB 'sidewire_*'");
  if (tables.length === 0) {
    const creates = Object.entries(TABLES).map(
      ([name, columns]) => [`CREATE TABLE sidewire_${name} ${columns}`] as const,
    );
    return driver.batch([...creates, ["INSERT INTO sidewire_format VALUES (?)", FORMAT]]);
  }
  const names = new Set((tables as { name: string }[]).map(({ name }) => name));
  const rows = names.has("sidewire_format") ? await driver.all("SELECT version FROM sidewire_format") : [];
  const version = (rows[0] as { version: number } | undefined)?.version ?? 0;
  if (version > FORMAT) {
    throw new ProblemError("storage-newer", `the database has format ${version}, and this release reads ${FORMAT}`);
  }
  if (version !== FORMAT || Object.keys(TABLES).some((name) => !names.has(`sidewire_${name}`))) {
    throw new ProblemError("storage-corrupt", "the database lacks its format or some of its tables");
  }
}
