export type SqlValue = string | number | null;
export type SqlStatement = readonly [sql: string, ...params: SqlValue[]];

/** All that the thread host needs of a SQLite database. Parameters are positional (`?`). */
export type SqlDriver = {
  /** The rows of a query, as objects keyed by column name. */
  all(...statement: SqlStatement): readonly unknown[] | Promise<readonly unknown[]>;
  /** Runs the statements in one transaction, and returns or resolves once that is durable. */
  batch(statements: readonly SqlStatement[]): void | Promise<void>;
  /** For a database that limits its rows. A longer message or queue is stored in pieces of this length. */
  readonly maxValueChars?: number;
};
