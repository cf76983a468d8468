import type { ShownTurn } from "../dialect.ts";
import { messageIdOf } from "../mutation-id.ts";
import type { Item, Overlay, Position, Turn } from "../wire.ts";

export function comparePositions(a: Position | undefined, b: Position | undefined): number {
  return (a?.entry ?? 0) - (b?.entry ?? 0) || (a?.item ?? 0) - (b?.item ?? 0) || (a?.sub ?? 0) - (b?.sub ?? 0);
}

const keyOf = (item: Item) => item.transcriptKey ?? item.id;
const isNewer = (next: Item | Turn, held: Item | Turn) => (next.version ?? 0) > (held.version ?? 0);

/** The recorded items and turns. A merge never removes anything, and repeating one changes nothing. */
export class History {
  /** The ids of the turns that have items, by their first. */
  readonly order: string[] = [];
  readonly messageIds = new Set<string>();
  readonly #turns = new Map<string, ShownTurn>();
  readonly #items = new Map<string, Item>();
  readonly #rounds = new Set<string | undefined>();
  readonly #replyCalls = new Set<string | undefined>();

  turn(id: string | undefined): ShownTurn | undefined {
    return id === undefined ? undefined : this.#turns.get(id);
  }

  item(key: string | undefined): Item | undefined {
    return key === undefined ? undefined : this.#items.get(key);
  }

  get first(): Item | undefined {
    return this.turn(this.order[0])?.items[0];
  }

  get last(): Item | undefined {
    return this.turn(this.order.at(-1))?.items.at(-1);
  }

  /** How many turns begin at or before `position`. */
  turnsUpTo(position: Position | undefined): number {
    let [low, high] = [0, this.order.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (comparePositions(this.turn(this.order[middle])?.items[0]?.position, position) <= 0) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  /** The hub does not say when an overlay entry has been recorded. */
  covers({ kind, roundId, callId, historyKey }: Overlay): boolean {
    if (kind === "stream") return this.#rounds.has(roundId);
    if (kind === "preview") return this.#replyCalls.has(callId);
    return kind === "tool" && Boolean(this.item(historyKey)?.completedAtEntry);
  }

  merge(turns: readonly Turn[], items: readonly Item[] = []): void {
    for (const turn of turns) {
      const held = this.#turns.get(turn.id);
      if (!held || held.version === undefined || isNewer(turn, held)) {
        this.#turns.set(turn.id, { ...turn, items: held?.items ?? [] });
      }
      for (const item of turn.items ?? []) this.#mergeItem(item, turn.id);
    }
    for (const item of items) this.#mergeItem(item, item.turnId ?? "");
  }

  #mergeItem(incoming: Item, turnId: string): void {
    const held = this.#items.get(keyOf(incoming));
    if (held && !isNewer(incoming, held)) return;
    const item = { text: held?.text, images: held?.images, outputImages: held?.outputImages, ...incoming, turnId };
    this.#items.set(keyOf(item), item);
    if (item.roundId) this.#rounds.add(item.roundId);
    if (item.type === "agentMessage" && item.callId) this.#replyCalls.add(item.callId);
    if (item.clientMutationId) this.messageIds.add(messageIdOf(item.clientMutationId));

    const turn = this.#turns.get(turnId) ?? { id: turnId, status: "inProgress", items: [] };
    const others = held ? turn.items.filter((other) => other !== held) : turn.items;
    const index = others.findLastIndex((other) => comparePositions(other.position, item.position) <= 0) + 1;
    if (index === 0 && !held) {
      if (others.length > 0) this.order.splice(this.order.indexOf(turnId), 1);
      this.order.splice(this.turnsUpTo(item.position), 0, turnId);
    }
    this.#turns.set(turnId, { ...turn, items: others.toSpliced(index, 0, item) });
  }
}
