import type { OutboxEntry } from "../../../outbox/entry.ts";
import type { CommandUpdate } from "../../../outbox/record.ts";
import type { Documents } from "../documents.ts";
import type { Connection, Helpers, Statewire } from "./types.ts";

/** A transport as a client reads it: at any moment, and not only as of the last render. */
export type Source = Pick<Helpers<unknown>, "invoke" | "setContext"> & {
  readonly protocol: string;
  /** Absent until the first snapshot. */
  readonly state: unknown;
  readonly documents?: Documents;
  readonly connection: Connection;
  readonly isBusy: boolean;
  /** The commands whose effect `state` lacks. */
  readonly pending: readonly OutboxEntry[];
  readonly outbox: Statewire["outbox"];
  subscribe(listener: () => void): () => void;
};

export type OnCommand = (update: CommandUpdate) => unknown;

/** An object on which every name is a function that calls `invoke`. */
export function commandsProxy<TCommands extends Statewire.Commands>(
  invoke: (method: string, params: unknown[]) => Promise<unknown>,
): Statewire.CommandsProxy<TCommands> {
  const made = new Map<string, unknown>();
  const get = (_: unknown, method: string | symbol) => {
    // `await` and `JSON.stringify` look for these, and must not send a command.
    if (typeof method !== "string" || method === "then" || method === "toJSON") return undefined;
    if (!made.has(method)) made.set(method, (...params: unknown[]) => invoke(method, params));
    return made.get(method);
  };
  return new Proxy({}, { get }) as Statewire.CommandsProxy<TCommands>;
}
