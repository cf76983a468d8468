const OPEN = "<think>";
const CLOSE = "</think>";

/** `rethink` says that the text so far was reasoning after all. */
export type Piece = { readonly type: "text" | "reasoning"; readonly text: string } | { readonly type: "rethink" };

/**
 * Takes a model's inline reasoning out of its text, wherever the chunks are split. The reasoning opens the reply:
 * with `<think>`, or with no tag where the chat template has already written it. Any other tag is text, as is
 * one in code.
 */
export class ThinkTags {
  #state: "start" | "undecided" | "thinking" | "answering" | "answer" = "start";
  #held = "";
  #inCode = false;

  /** The server sends reasoning apart, so the text has none. */
  separate(): void {
    if (this.#state === "start") this.#state = "answer";
  }

  *push(chunk: string): Generator<Piece> {
    let rest = this.#held + chunk;
    this.#held = "";
    if (this.#state === "start") {
      const lead = rest.trimStart();
      if (lead.length < OPEN.length && OPEN.startsWith(lead)) {
        this.#held = rest;
        return;
      }
      this.#state = lead.startsWith(OPEN) ? "thinking" : "undecided";
      if (this.#state === "thinking") rest = lead.slice(OPEN.length);
    }
    if (this.#state === "thinking" || this.#state === "undecided") rest = yield* this.#untilClose(rest);
    if (this.#state === "answering") {
      rest = rest.trimStart();
      if (rest) this.#state = "answer";
    }
    if (rest) yield { type: "text", text: rest };
  }

  *end(): Generator<Piece> {
    if (this.#held) yield { type: this.#state === "thinking" ? "reasoning" : "text", text: this.#held };
    this.#held = "";
  }

  /** Returns what is left once the reasoning has ended, or is known not to be there. */
  *#untilClose(text: string): Generator<Piece, string> {
    const thinking = this.#state === "thinking";
    const close = text.indexOf(CLOSE);
    const tail = text.lastIndexOf("<");
    const partial =
      tail >= 0 && [OPEN, CLOSE].some((tag) => tag !== text.slice(tail) && tag.startsWith(text.slice(tail)));
    const before = text.slice(0, close >= 0 ? close : partial ? tail : undefined);
    if (!thinking) {
      if (before.split("`").length % 2 === 0) this.#inCode = !this.#inCode;
      if (before.includes(OPEN) || (close >= 0 && this.#inCode)) {
        this.#state = "answer";
        return text;
      }
    }
    if (before) yield { type: thinking ? "reasoning" : "text", text: before };
    if (close < 0) {
      this.#held = text.slice(before.length);
      return "";
    }
    if (!thinking) yield { type: "rethink" };
    this.#state = "answering";
    return text.slice(close + CLOSE.length);
  }
}
