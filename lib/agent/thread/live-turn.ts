import type { Runtime } from "../../io/runtime.ts";
import type { Message } from "../../model/message.ts";
import type { Chunk } from "../store.ts";
import { chunkFor, withChunk } from "./reply.ts";

/** A crash loses at most this much of a streaming reply. */
const SAVE_MS = 100;

/** The text of a reply on its way to storage. It is shown at once, and saved a little later as appended chunks. */
export class LiveTurn {
  readonly #abort = new AbortController();
  readonly signal = this.#abort.signal;
  readonly #runtime: Runtime;
  readonly #save: () => void;
  #unsaved: Chunk[] = [];
  #cancelSave: (() => void) | undefined;
  /** The first half of a surrogate pair, which must not go on the wire alone. */
  #half = "";

  constructor(runtime: Runtime, save: () => void) {
    this.#runtime = runtime;
    this.#save = save;
  }

  /** The reply with the text added. */
  append(reply: Message, type: Chunk["type"], delta: string): Message {
    const joined = this.#half + delta;
    this.#half = /[\ud800-\udbff]$/.test(joined) ? joined.slice(-1) : "";
    const text = joined.slice(0, joined.length - this.#half.length).toWellFormed();
    if (!text) return reply;
    const chunk = chunkFor(reply, type, text);
    const last = this.#unsaved.at(-1);
    if (last?.part === chunk.part) this.#unsaved[this.#unsaved.length - 1] = { ...last, text: last.text + text };
    else this.#unsaved.push(chunk);
    this.#cancelSave ??= this.#runtime.after(SAVE_MS, this.#save);
    return withChunk(reply, chunk);
  }

  takeUnsaved(): Chunk[] {
    this.#cancelSave?.();
    this.#cancelSave = undefined;
    return this.#unsaved.splice(0);
  }

  end(): void {
    this.takeUnsaved();
    this.#abort.abort();
  }
}
