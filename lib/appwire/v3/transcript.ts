import type { Fetch, Folded, ShownTurn, Transcript } from "../dialect.ts";
import { messageIdOf } from "../mutation-id.ts";
import type { Item, Notification, Notifications, PageResult, ReadResult, Turn } from "../wire.ts";

const PAGE_TURNS = 40;

type ItemRef = { readonly turnId: string; readonly itemId: string };
type Delta = ItemRef & { readonly delta: string };

type V3Notifications = Notifications & {
  "turn/started": { readonly turn: Turn };
  "turn/completed": { readonly turn: Turn };
  "item/started": { readonly turnId: string; readonly item: Item };
  "item/completed": { readonly turnId: string; readonly item: Item };
  "item/agentMessage/delta": Delta;
  "item/reasoning/summaryTextDelta": Delta;
  "item/toolOutput/delta": Delta;
  "item/agentMessage/reset": ItemRef;
  "evener/steering/injected": Pick<Item, "text" | "images" | "source" | "clientMutationId"> & {
    readonly kind?: string;
  };
};

/** Whole turns, changed by `turn/*` and `item/*` notifications. Item ids are unique only within a turn. */
export class TurnTranscript implements Transcript {
  turns: ShownTurn[] = [];
  runningTurnId: string | undefined;
  readonly #messageIds = new Set<string>();
  /** Saved history has a tool's result in a later turn than its call. These wait for an older page. */
  readonly #results = new Map<string | undefined, Item>();
  #reads = 0;
  /** The hub's index of the oldest turn held, which is also its cursor. */
  #start = 0;

  get hasOlder(): boolean {
    return this.#start > 0;
  }

  /** Saved turns all read `completed`, so only the last thing recorded can tell. */
  get isCutOff(): boolean {
    const isTelling = ({ type, eventKind, steeringKind }: Item) =>
      type === "steering" ? steeringKind === "interrupted" : type !== "systemMessage" || eventKind === "error";
    const last = this.turns.findLast(({ items }) => items.some(isTelling))?.items.findLast(isTelling);
    if (last?.type === "commandExecution") return last.toolName !== "ask_user";
    return last?.type === "userMessage" || last?.type === "reasoning";
  }

  holds(messageId: string): boolean {
    return this.#messageIds.has(messageId);
  }

  read(): Fetch<ReadResult> {
    const reads = ++this.#reads;
    return {
      params: { turnLimit: PAGE_TURNS },
      take: ({ thread, olderCursor }) => {
        if (reads !== this.#reads) return "ignored";
        this.turns = [];
        this.#results.clear();
        this.#messageIds.clear();
        this.runningTurnId = thread.evener.activeTurnId;
        return this.#prepend(thread.turns ?? [], olderCursor);
      },
    };
  }

  older(): Fetch<PageResult> {
    const reads = this.#reads;
    return {
      params: { cursor: String(this.#start), limit: PAGE_TURNS },
      take: ({ data, nextCursor }) => (reads === this.#reads ? this.#prepend(data ?? [], nextCursor) : "ignored"),
    };
  }

  fold({ method, params }: Notification<V3Notifications>): Folded {
    switch (method) {
      case "turn/started":
      case "turn/completed": {
        const { items, ...fields } = params.turn;
        this.#change(fields.id, (turn) => ({ ...turn, ...fields }));
        for (const item of items ?? []) this.#upsert(fields.id, item);
        if (method === "turn/started") this.runningTurnId = fields.id;
        else if (this.runningTurnId === fields.id) this.runningTurnId = undefined;
        return "changed";
      }
      case "item/started":
      case "item/completed":
        return this.#upsert(params.turnId, params.item);
      case "item/agentMessage/delta":
      case "item/reasoning/summaryTextDelta":
        return this.#append(params, "text");
      case "item/toolOutput/delta":
        return this.#append(params, "output");
      case "item/agentMessage/reset":
        return this.#change(params.turnId, (turn) => ({
          ...turn,
          items: turn.items.filter(({ id }) => id !== params.itemId),
        }));
      case "evener/steering/injected":
        return this.#steer(params);
      case "evener/thread/resync":
        return "stale";
      default:
        return "ignored";
    }
  }

  #prepend(turns: readonly Turn[], cursor: string | undefined): Folded {
    this.#start = Number(cursor ?? 0);
    const shown = turns.toReversed().map((turn, back) => {
      const entry = this.#start + turns.length - 1 - back;
      const items = (turn.items ?? []).toReversed().flatMap((item) => this.#joined(item) ?? []);
      return { ...turn, items: items.reverse().map((item, index) => this.#placed(item, entry, index)) };
    });
    this.turns = [...shown.reverse(), ...this.turns];
    return "changed";
  }

  /** Called newest first, so a call gets the nearest result after it. */
  #joined(item: Item): Item | undefined {
    if (item.id.startsWith("item_tool_result_")) return void this.#results.set(item.callId, item);
    const result = item.type === "commandExecution" && this.#results.get(item.callId);
    if (!result) return item;
    this.#results.delete(item.callId);
    return { ...item, ...result, id: item.id, turnId: item.turnId };
  }

  #placed(item: Item, entry: number, index: number): Item {
    if (item.clientMutationId) this.#messageIds.add(messageIdOf(item.clientMutationId));
    return { ...item, position: { entry, item: index } };
  }

  #change(id: string, change: (turn: ShownTurn, entry: number) => ShownTurn): Folded {
    const found = this.turns.findLastIndex((turn) => turn.id === id);
    const index = found < 0 ? this.turns.length : found;
    this.turns[index] = change(this.turns[index] ?? { id, status: "inProgress", items: [] }, this.#start + index);
    return "changed";
  }

  #upsert(turnId: string, item: Item): Folded {
    return this.#change(turnId, (turn, entry) => {
      const found = turn.items.findLastIndex(({ id }) => id === item.id);
      const index = found < 0 ? turn.items.length : found;
      const merged = this.#placed({ ...turn.items[index], ...item }, entry, index);
      return { ...turn, items: turn.items.toSpliced(index, 1, merged) };
    });
  }

  #append({ turnId, itemId, delta }: Delta, field: "text" | "output"): Folded {
    const item = this.turns.findLast(({ id }) => id === turnId)?.items.findLast(({ id }) => id === itemId);
    if (!item) return "ignored";
    this.#upsert(turnId, { ...item, [field]: (item[field] ?? "") + delta });
    return "grew";
  }

  #steer({ text, images, source, kind, clientMutationId }: V3Notifications["evener/steering/injected"]): Folded {
    const turn = this.turns.findLast(({ id }) => id === this.runningTurnId);
    // Between turns only the hub knows where it went.
    if (!turn) return "stale";
    const id = `item_steering_live_${turn.id}_${turn.items.filter(({ type }) => type === "steering").length}`;
    const said = { text, images: images ?? undefined, source, steeringKind: kind, clientMutationId };
    return this.#upsert(turn.id, { type: "steering", id, turnId: turn.id, status: "completed", ...said });
  }
}
