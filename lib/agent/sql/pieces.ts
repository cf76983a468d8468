import type { SqlDriver, SqlStatement } from "./driver.ts";

/** What a row holds in place of its JSON, which never starts so. */
const MARK = "@";

/** Where a row is longer than the database allows, its JSON is kept in pieces. `owner` names the row. */
export class Pieces {
  readonly #driver: SqlDriver;
  readonly #maxChars: number | undefined;

  constructor(driver: SqlDriver) {
    this.#driver = driver;
    this.#maxChars = driver.maxValueChars;
  }

  async ensureTable(): Promise<void> {
    if (!this.#maxChars) return;
    await this.#driver.batch([
      [
        `CREATE TABLE IF NOT EXISTS sidewire_pieces (thread TEXT NOT NULL, owner TEXT NOT NULL,
          position INTEGER NOT NULL, text TEXT NOT NULL, PRIMARY KEY (thread, owner, position))`,
      ],
    ]);
  }

  /** Yields the statements that replace a row's pieces, and returns what the row itself is to hold. */
  *write(thread: string, owner: string, value: unknown): Generator<SqlStatement, string> {
    const json = JSON.stringify(value);
    if (!this.#maxChars) return json;
    yield ["DELETE FROM sidewire_pieces WHERE thread = ? AND owner = ?", thread, owner];
    if (json.length <= this.#maxChars) return json;
    for (let start = 0, end = 0; start < json.length; start = end) {
      end = start + this.#maxChars;
      // Half a surrogate pair has no UTF-8.
      if ((json.codePointAt(end - 1) ?? 0) > 0xffff) end--;
      yield ["INSERT INTO sidewire_pieces VALUES (?, ?, ?, ?)", thread, owner, start, json.slice(start, end)];
    }
    return MARK + owner;
  }

  *remove(thread: string): Generator<SqlStatement> {
    if (this.#maxChars) yield ["DELETE FROM sidewire_pieces WHERE thread = ?", thread];
  }

  /** The JSON of a row that holds `stored`. */
  async read(thread: string, stored: string): Promise<string> {
    if (!stored.startsWith(MARK)) return stored;
    const query = "SELECT text FROM sidewire_pieces WHERE thread = ? AND owner = ? ORDER BY position";
    const rows = (await this.#driver.all(query, thread, stored.slice(MARK.length))) as { text: string }[];
    return rows.map(({ text }) => text).join("");
  }
}
