import type { Fetch, Folded, Transcript, Turns } from "../dialect.ts";
import type { Generation, Item, Notification, Notifications, PageResult, ReadResult } from "../wire.ts";
import { compareGeneration } from "./generation.ts";
import { comparePositions, History } from "./history.ts";
import { OverlaidTurns } from "./overlay.ts";

/** History and its overlay, as v6 and later send them. */
export class LayeredTranscript implements Transcript {
  runningTurnId: string | undefined;
  #history = new History();
  #turns = new OverlaidTurns(this.#history);
  /** `reading` drops changes, since the read that it waits for includes them. */
  #phase: "reading" | "following" | "overlay-only" = "reading";
  #held: Generation | undefined;
  /** The newest generation heard of, which the read under way will be of at least. */
  #awaited: Generation | undefined;
  #reads = 0;
  #cursor: string | undefined;
  /** Changes to items before the oldest held. Shown at once, they would hide the gap that follows them. */
  #beyond: Item[] = [];

  get turns(): Turns {
    return this.#turns;
  }

  get hasOlder(): boolean {
    return this.#cursor !== undefined;
  }

  get isCutOff(): boolean {
    return this.#history.turn(this.#history.order.at(-1))?.status === "inProgress";
  }

  holds(messageId: string): boolean {
    return this.#history.messageIds.has(messageId);
  }

  read(): Fetch<ReadResult> {
    const requestGeneration = ++this.#reads;
    this.#phase = "reading";
    return {
      params: { requestGeneration },
      take: (result) => {
        if (requestGeneration !== this.#reads) return "ignored";
        if (this.#held && compareGeneration(result, this.#held) === "old") return "stale";
        const { thread, bootGeneration, epoch, snapshot } = result;
        this.#phase = "following";
        this.#held = this.#awaited = { bootGeneration, epoch, snapshot };
        this.#cursor = result.olderCursor || undefined;
        this.#beyond = [];
        this.runningTurnId = thread.evener.activeTurnId;
        this.#history = new History();
        this.#history.merge(thread.turns ?? []);
        this.#turns = new OverlaidTurns(this.#history);
        for (const entry of result.overlay ?? []) this.#turns.upsert(entry, this.runningTurnId);
        return this.#arranged();
      },
    };
  }

  abandonHistory(): void {
    this.#phase = "overlay-only";
    this.#cursor = undefined;
  }

  older(): Fetch<PageResult> {
    const reads = this.#reads;
    return {
      params: { cursor: this.#cursor },
      take: (page) => {
        const held = this.#held;
        if (reads !== this.#reads || !held) return "ignored";
        const standing = compareGeneration(page, held);
        if (standing === "new") return "stale";
        if (standing === "old" || (page.snapshot?.length ?? 0) < (held.snapshot?.length ?? 0)) return "ignored";
        this.#held = { ...held, snapshot: page.snapshot ?? held.snapshot };
        this.#cursor = page.nextCursor || undefined;
        this.#history.merge(page.data ?? []);
        return this.#merge({ items: this.#beyond.splice(0) });
      },
    };
  }

  fold({ method, params }: Notification): Folded {
    if (method === "thread/status/changed") {
      this.runningTurnId = params.activeTurnId;
      return "changed";
    }
    if (method === "evener/thread/resync" && (params.epoch === undefined || !this.#awaited)) return "stale";
    if (method === "evener/thread/resync" || method === "history/updated") {
      const standing = this.#awaited && compareGeneration(params, this.#awaited);
      if (standing === "new") {
        this.#awaited = { bootGeneration: params.bootGeneration, epoch: params.epoch, snapshot: params.snapshot };
        return "stale";
      }
      const merges = method === "history/updated" && standing === "same" && this.#phase === "following";
      return merges ? this.#merge(params) : "ignored";
    }
    if (this.#phase === "reading") return "ignored";
    switch (method) {
      case "overlay/delta":
        return this.#turns.append(params) ? "grew" : "ignored";
      case "overlay/upserted":
        this.#turns.upsert(params.item, this.runningTurnId);
        return this.#arranged();
      case "overlay/reset":
        this.#turns.remove(({ streamId }) => streamId === params.streamId);
        return this.#arranged();
      case "overlay/end":
        this.#turns.remove(({ kind, roundId }) => roundId === params.roundId && kind !== "notice");
        return this.#arranged();
      default:
        return "ignored";
    }
  }

  #merge({ turns = [], items = [] }: Notifications["history/updated"]): Folded {
    const floor = this.hasOlder ? this.#history.first?.position : undefined;
    const isBeyond = (item: Item) => comparePositions(item.position, floor) < 0;
    this.#beyond.push(...items.filter(isBeyond));
    this.#history.merge(
      turns,
      items.filter((item) => !isBeyond(item)),
    );
    return this.#arranged();
  }

  #arranged(): Folded {
    this.#turns.arrange(this.hasOlder);
    return "changed";
  }
}
