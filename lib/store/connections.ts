import type { Connection } from "../model/connection.ts";
import { type Database, get, getAll } from "./database.ts";
import { connectionScope } from "./ranges.ts";
import { REMOVAL_STORES, removeThreads } from "./removal.ts";

export class Connections {
  readonly #database: Database;
  readonly #onText: () => void;

  constructor(database: Database, onText: () => void) {
    this.#database = database;
    this.#onText = onText;
  }

  /** In the order of their ids. */
  all(): Promise<Connection[]> {
    return this.#database.read(["connections"], (tx) => getAll(tx, "connections"));
  }

  put(connection: Connection): Promise<void> {
    return this.#database.write(["connections"], async (tx) => {
      // Reading it sets a corrupt one aside.
      await get(tx, "connections", connection.id);
      await tx.objectStore("connections").put(connection, connection.id);
    });
  }

  /** Removes it with its threads and all that they hold, unsent messages too. */
  async remove(id: string): Promise<void> {
    const scope = connectionScope(id);
    await this.#database.write(["connections", "watermarks", ...REMOVAL_STORES], (tx) =>
      Promise.all([
        tx.objectStore("connections").delete(id),
        tx.objectStore("watermarks").delete(scope.rows),
        removeThreads(tx, scope),
      ]),
    );
    this.#onText();
  }
}
