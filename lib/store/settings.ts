import { type Database, get } from "./database.ts";

/** Small values by name, such as the current thread. */
export class Settings {
  readonly #database: Database;

  constructor(database: Database) {
    this.#database = database;
  }

  get<T>(name: string): Promise<T | undefined> {
    return this.#database.read(["settings"], (tx) => get(tx, "settings", name) as Promise<T | undefined>);
  }

  /** `undefined` removes it. */
  set(name: string, value: unknown): Promise<void> {
    return this.#database.write(["settings"], async (tx) => {
      const settings = tx.objectStore("settings");
      await (value === undefined ? settings.delete(name) : settings.put(value, name));
    });
  }
}
