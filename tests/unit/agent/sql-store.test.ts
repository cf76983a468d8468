import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { expect, it, onTestFinished } from "vitest";
import { openSqliteStore } from "../../../lib/hosts/node/sqlite.ts";
import { describeAgentStore } from "../../support/agent-store-contract.ts";

describeAgentStore("SQLite", () => openSqliteStore(":memory:"));

function scratchFile() {
  const folder = mkdtempSync(join(tmpdir(), "sidewire-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  return join(folder, "threads.db");
}

async function databaseAfter(sql: string) {
  const file = scratchFile();
  (await openSqliteStore(file)).close();
  using database = new DatabaseSync(file);
  database.exec(sql);
  return file;
}

it.each([
  ["a newer format", "storage-newer", () => databaseAfter("UPDATE sidewire_format SET version = 2")],
  ["a missing table", "storage-corrupt", () => databaseAfter("DROP TABLE sidewire_messages")],
  [
    "a file that is no database",
    "storage-corrupt",
    async () => {
      const file = scratchFile();
      writeFileSync(file, "not a database, though long enough to be taken for one".repeat(40));
      return file;
    },
  ],
])("reports %s and leaves the file as it was", async (_, code, make) => {
  const file = await make();
  const before = readFileSync(file);
  await expect(openSqliteStore(file)).rejects.toMatchObject({ problem: { code } });
  expect(readFileSync(file).equals(before)).toBe(true);
});

it("reports a row that is not JSON", async () => {
  const store = await openSqliteStore(await databaseAfter("INSERT INTO sidewire_threads VALUES ('a', '{\"head')"));
  await expect(store.load("a")).rejects.toMatchObject({ problem: { code: "storage-corrupt" } });
  store.close();
});

it.each([
  ["is gone", ""],
  ["names no head", "INSERT INTO sidewire_threads VALUES ('a', '{}')"],
  ["is behind its messages", `INSERT INTO sidewire_threads VALUES ('a', '{"headSeq":1,"settings":{}}')`],
])("reports a thread whose record %s, so that no new message takes a stored one's place", async (_, damage) => {
  const rows = "INSERT INTO sidewire_messages VALUES ('a', 1, 'm1', '{}'), ('a', 2, 'm2', '{}')";
  const store = await openSqliteStore(await databaseAfter(`${rows}; ${damage}`));
  await expect(store.load("a")).rejects.toMatchObject({ problem: { code: "storage-corrupt" } });
  store.close();
});

it("keeps a second host out of an open database", async () => {
  const file = await databaseAfter("");
  const first = await openSqliteStore(file);
  await expect(openSqliteStore(file)).rejects.toThrow("another process has the database open");
  first.close();
  (await openSqliteStore(file)).close();
});
