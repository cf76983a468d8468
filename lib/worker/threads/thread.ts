import { Serial } from "../../io/serial.ts";
import type { ThreadLink } from "../../model/backend.ts";
import type { LinkState } from "../../model/connection.ts";
import { isCreation } from "../../model/intent.ts";
import { parseThreadKey, type ThreadKey, type ThreadState } from "../../model/thread.ts";
import type { OutboxItem } from "../../model/view.ts";
import { Cell } from "../../model/watchable.ts";
import type { OutboxEntry } from "../../outbox/entry.ts";
import type { Outbox } from "../../outbox/outbox.ts";
import type { StoredDraft, StoredThreadRow } from "../../store/schema.ts";
import { isListed, titleOf } from "../../store/thread-row.ts";
import type { Connections, Server } from "../connections/connections.ts";
import type { Environment } from "../environment.ts";
import { Tether } from "../tether.ts";
import { hasSendable, itemsOf } from "./entries.ts";
import type { Rows } from "./rows.ts";

export type ThreadHome = {
  readonly env: Environment;
  readonly connections: Connections;
  readonly rows: Rows;
  /** Counts the entries of every thread. */
  unsettled(): number;
};

type Stored = { readonly outbox: Outbox; readonly draft: StoredDraft; readonly state: ThreadState | undefined };

/** A thread in use: viewed, acted on, running, or with entries. It needs no link, nor even a connection. */
export class Thread {
  readonly key: ThreadKey;
  readonly connectionId: string;
  readonly home: ThreadHome;
  readonly outbox: Outbox;
  readonly draft: Cell<StoredDraft>;
  /** As its host last confirmed it, in this life of the worker or an earlier one. */
  readonly confirmed: Cell<ThreadState | undefined>;
  readonly tether: Tether<ThreadLink>;
  /** The views and commands that need its link now, and whether the user can see each. */
  readonly users = new Set<{ visible: boolean }>();
  /** Keeps a draft's writes in order with the sends that consume it. */
  readonly inOrder = new Serial();
  #items?: { readonly inputs: readonly unknown[]; readonly items: readonly OutboxItem[] };

  constructor(home: ThreadHome, key: ThreadKey, { outbox, draft, state }: Stored) {
    this.key = key;
    this.connectionId = parseThreadKey(key).connectionId;
    this.home = home;
    this.outbox = outbox;
    this.draft = new Cell(draft);
    this.confirmed = new Cell(state);
    this.tether = new Tether(home.env);
  }

  get row(): StoredThreadRow | undefined {
    return this.home.rows.get(this.key);
  }

  get server(): Server | undefined {
    return this.home.connections.find(this.connectionId);
  }

  get fresh(): boolean {
    return !isListed(this.row);
  }

  /** There is a host to attach to, or will be once its creation has been sent. */
  get attachable(): boolean {
    return !this.fresh && !this.row?.imported && this.server !== undefined;
  }

  get onHost(): boolean {
    return this.attachable && !this.outbox.entries.some(isCreation);
  }

  /** Its creation, from when its host refuses that until the user tries again. */
  get refusedCreation(): OutboxEntry | undefined {
    const { entries } = this.outbox;
    const [first] = entries;
    return first && isCreation(first) && entries.every(({ state }) => state === "held") ? first : undefined;
  }

  /** Its first entry is on its way to the host. */
  get sending(): boolean {
    return this.outbox.entries[0]?.state === "sending";
  }

  /** It needs its link even with no view. */
  get busy(): boolean {
    const { due, activity } = this.row ?? {};
    return this.attachable && (due === true || activity === "running" || hasSendable(this.outbox.entries));
  }

  get link(): LinkState {
    return this.server?.explain(this.tether.state) ?? { status: "stopped", problem: { code: "no-connection" } };
  }

  /** What is confirmed, or else what is assumed. */
  get state(): ThreadState {
    const confirmed = this.confirmed.get();
    if (confirmed && !this.fresh) return confirmed;
    const { driver, connection } = this.server ?? {};
    const settings = { model: connection?.model };
    return { status: "ready", runs: [], headId: null, capabilities: driver?.capabilities ?? [], settings };
  }

  get items(): readonly OutboxItem[] {
    const inputs = [this.outbox.entries, this.key, titleOf(this.row), this.tether.trouble] as const;
    if (!this.#items?.inputs.every((input, i) => input === inputs[i]))
      this.#items = { inputs, items: itemsOf(...inputs) };
    return this.#items.items;
  }

  changeDraft(write: () => Promise<StoredDraft>): Promise<void> {
    return this.inOrder.run(async () => this.draft.set(await write()));
  }
}
