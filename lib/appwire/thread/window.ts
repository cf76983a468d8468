import type { Message } from "../../model/message.ts";
import { MAX_WINDOW_SIDE, type MessageWindow, type WindowRequest } from "../../model/thread.ts";
import type { Transcript } from "../dialect.ts";
import { type Approvals, type Passage, passagesOf } from "./messages.ts";
import { reuse } from "./reuse.ts";

const LATE_STEER = { notices: [{ code: "steer-too-late" }] } as const;

/** A transcript, and which of its turns is running. */
export type Timeline = {
  readonly transcript: Transcript;
  readonly liveTurnId: string | undefined;
  readonly approvals: Approvals;
};

type Place = { readonly turn: number; readonly index: number; readonly passage: Passage };

function passagesAt({ transcript, liveTurnId, approvals }: Timeline, index: number): readonly Passage[] {
  const turn = transcript.turns.at(index);
  return turn ? passagesOf(turn, turn.id === liveTurnId ? approvals : undefined) : [];
}

/** The messages from the head, or from the end of `fromTurn`, toward the root. */
export function* backwards(timeline: Timeline, fromTurn = timeline.transcript.turns.length - 1): Generator<Place> {
  for (let turn = fromTurn; turn >= 0; turn--) {
    const passages = passagesAt(timeline, turn);
    for (let index = passages.length - 1; index >= 0; index--)
      yield { turn, index, passage: passages[index] as Passage };
  }
}

export function findMessage(timeline: Timeline, id: string, fromTurn?: number): Place | undefined {
  for (const place of backwards(timeline, fromTurn)) if (place.passage.message.id === id) return place;
  return undefined;
}

/** Cuts one window out of a timeline again and again, at a cost that depends on the window alone. */
export class WindowCutter {
  #anchorFromEnd = 1;
  /** The last search that failed, and how many turns it covered. */
  #missed: { id: string; headTurnId: string | undefined; turns: number } | undefined;
  #built = new Map<string, { passage: Passage; isLate: boolean; message: Message }>();

  /** `isShort` asks for an older page. There is no window while its anchor may lie in one. */
  cut(timeline: Timeline, request: WindowRequest): { window?: MessageWindow; isShort: boolean } {
    const { turns, hasOlder } = timeline.transcript;
    const anchor = request.at === undefined ? undefined : this.#locate(timeline, request.at);
    if (request.at !== undefined && !anchor && hasOlder) return { isShort: true };

    const before = Math.min(request.before, MAX_WINDOW_SIDE);
    const earlier: Passage[] = [];
    for (const { turn, index, passage } of backwards(timeline, anchor?.turn)) {
      if (turn === anchor?.turn && index > anchor.index) continue;
      if (earlier.push(passage) > before) break;
    }
    const isShort = earlier.length <= before && hasOlder;
    // The oldest message held may go on in the next page, and its parent is not known.
    const parent = earlier.length > before || isShort ? earlier.pop() : undefined;

    const after = Math.min(request.after ?? 0, MAX_WINDOW_SIDE);
    const later = anchor ? passagesAt(timeline, anchor.turn).slice(anchor.index + 1) : [];
    for (let turn = (anchor?.turn ?? turns.length) + 1; turn < turns.length && later.length <= after; turn++) {
      later.push(...passagesAt(timeline, turn));
    }

    const more = { before: parent !== undefined || hasOlder, after: later.length > after };
    const passages = [...earlier.reverse(), ...later.slice(0, after)];
    const messages = this.#link(passages, parent, more.after || timeline.liveTurnId !== undefined);
    return { window: { messages, more }, isShort };
  }

  /** Older pages do not move a turn from the end, and the search runs again only when a new turn does. */
  #locate(timeline: Timeline, id: string): Place | undefined {
    const { length } = timeline.transcript.turns;
    const turn = length - this.#anchorFromEnd;
    const passages = turn < 0 ? [] : passagesAt(timeline, turn);
    const index = passages.findIndex(({ message }) => message.id === id);
    const passage = passages[index];
    const place = passage ? { turn, index, passage } : this.#search(timeline, id);
    if (place) this.#anchorFromEnd = length - place.turn;
    return place;
  }

  /** While pages arrive, only the turns that they bring are searched. */
  #search(timeline: Timeline, id: string): Place | undefined {
    const { turns } = timeline.transcript;
    const headTurnId = turns.at(-1)?.id;
    const missed = this.#missed;
    const isRepeat = missed?.id === id && missed.headTurnId === headTurnId && missed.turns <= turns.length;
    const place = findMessage(timeline, id, isRepeat ? turns.length - missed.turns : undefined);
    this.#missed = place ? undefined : { id, headTurnId, turns: turns.length };
    return place;
  }

  #link(passages: readonly Passage[], parent: Passage | undefined, mayBeAnswered: boolean): Message[] {
    const previous = this.#built;
    const messages: Message[] = [];
    this.#built = new Map();
    let isAnswered = mayBeAnswered;
    for (let index = passages.length - 1; index >= 0; index--) {
      const passage = passages[index] as Passage;
      const { id, role } = passage.message;
      const isSteer = role === "user" && passage.source.type === "steering";
      const isLate = isSteer && !isAnswered;
      if (!isSteer) isAnswered = role === "assistant";

      const parentId = (passages[index - 1] ?? parent)?.message.id ?? null;
      const held = previous.get(id);
      const message =
        held?.passage === passage && held.isLate === isLate && held.message.parentId === parentId
          ? held.message
          : reuse(held?.message, { ...passage.message, parentId, ...(isLate && { metadata: LATE_STEER }) });
      this.#built.set(id, { passage, isLate, message });
      messages.push(message);
    }
    return messages.reverse();
  }
}
