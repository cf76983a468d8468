import type { ShownTurn, Turns } from "../dialect.ts";
import type { Item, Notifications, Overlay } from "../wire.ts";
import { comparePositions, type History } from "./history.ts";

/** History with what is still in flight laid over it. Only a turn that changed is built again. */
export class OverlaidTurns implements Turns {
  readonly #history: History;
  readonly #entries = new Map<string, Overlay>();
  /** The keys of each turn's entries, in the order they came. */
  #keysByTurn = new Map<string, string[]>();
  #unrecorded: string[] = [];
  readonly #built = new Map<string, ShownTurn>();

  constructor(history: History) {
    this.#history = history;
  }

  get length(): number {
    return this.#history.order.length + this.#unrecorded.length;
  }

  at(index: number): ShownTurn | undefined {
    const { order } = this.#history;
    const from = index < 0 ? index + this.length : index;
    const id = order[from] ?? this.#unrecorded[from - order.length];
    if (id === undefined) return undefined;
    const keys = this.#keysByTurn.get(id);
    if (!keys) return this.#history.turn(id);
    const turn = this.#built.get(id) ?? this.#build(id, keys);
    this.#built.set(id, turn);
    return turn;
  }

  upsert(entry: Overlay, runningTurnId: string | undefined): void {
    const turnId = entry.turnId ?? entry.item.turnId ?? (entry.anchor ? undefined : runningTurnId);
    this.#entries.set(entry.key, { ...entry, turnId });
  }

  append({ key, field, delta }: Notifications["overlay/delta"]): boolean {
    const entry = this.#entries.get(key);
    if (!entry) return false;
    this.#entries.set(key, { ...entry, item: { ...entry.item, [field]: (entry.item[field] ?? "") + delta } });
    this.#built.delete(this.#homeOf(entry));
    return true;
  }

  remove(matches: (entry: Overlay) => boolean): void {
    for (const entry of this.#entries.values()) if (matches(entry)) this.#entries.delete(entry.key);
  }

  /** Follows every change to either layer but `append`. */
  arrange(hasOlder: boolean): void {
    this.remove((entry) => this.#history.covers(entry));
    this.#built.clear();
    this.#keysByTurn = new Map();
    for (const entry of this.#entries.values()) {
      if (hasOlder && entry.anchor && this.#history.turnsUpTo(entry.anchor) === 0) continue;
      const home = this.#homeOf(entry);
      const keys = this.#keysByTurn.get(home) ?? [];
      keys.push(entry.key);
      this.#keysByTurn.set(home, keys);
    }
    this.#unrecorded = [...this.#keysByTurn.keys()].filter((id) => !this.#history.turn(id)?.items.length);
  }

  #homeOf({ turnId, anchor, historyKey }: Overlay): string {
    const history = this.#history;
    const anchored = anchor && history.order[history.turnsUpTo(anchor) - 1];
    return anchored ?? history.item(historyKey)?.turnId ?? turnId ?? history.order.at(-1) ?? "";
  }

  #build(id: string, keys: readonly string[]): ShownTurn {
    const turn = this.#history.turn(id) ?? { id, status: "inProgress", items: [] };
    const items: Item[] = [...turn.items];
    const nextEntry = (this.#history.last?.position?.entry ?? 0) + 1;
    for (const entry of keys.flatMap((key) => this.#entries.get(key) ?? [])) {
      const { kind, item, anchor, roundId = item.roundId, callId = item.callId } = entry;
      const call = kind === "tool" && this.#history.item(entry.historyKey);
      if (call) {
        const { output, status, outputImages = call.outputImages } = item;
        items[items.lastIndexOf(call)] = { ...call, output, status, outputImages };
      } else if (anchor) {
        const index = items.findLastIndex(({ position }) => comparePositions(position, anchor) <= 0) + 1;
        items.splice(index, 0, { ...item, position: anchor });
      } else {
        const type = kind === "preview" ? "agentMessage" : item.type;
        items.push({
          ...item,
          type,
          roundId,
          callId,
          position: { entry: nextEntry, item: items.length - turn.items.length },
        });
      }
    }
    return { ...turn, items };
  }
}
