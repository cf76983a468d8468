import { delay } from "../../../lib/io/runtime.ts";

/** One turn, as a scripted agent plays it. Once the turn is over, whatever it is told does nothing. */
export class Turn {
  #session;
  #ended = new AbortController();

  constructor(session, id, prompt) {
    this.#session = session;
    this.session = session;
    this.id = id;
    this.prompt = prompt;
    this.signal = this.#ended.signal;
  }

  /** For the session, when something other than the agent ends the turn. */
  abandon() {
    this.#ended.abort();
  }

  wait(ms) {
    return delay(this.#session.runtime, ms, this.signal).catch(() => {});
  }

  /** Begins a model round, which takes in any steering, and opens a stream: `write`, then `end` or `reset`. */
  stream(type = "agentMessage") {
    const roundId = this.#round();
    const streamId = `${roundId}/0`;
    const key = `stream:${streamId}:${type}`;
    let text;
    const stream = {
      write: (delta) => {
        this.#do((session) => {
          const item = { type, id: key, turnId: this.id, roundId, text: delta, status: "inProgress" };
          if (text === undefined) session.upsert({ key, kind: "stream", turnId: this.id, roundId, streamId, item });
          else session.append(key, "text", delta);
          text = (text ?? "") + delta;
        });
        return stream;
      },
      reset: () => this.#do((session) => session.dropOverlay("overlay/reset", { streamId })),
      end: () =>
        this.#do((session) => {
          session.record(this.id, { type, roundId, text });
          session.dropOverlay("overlay/end", { roundId });
        }),
    };
    return stream;
  }

  /** Streams `text`, a string or a list of chunks, at `perSecond` chunks a second, or else at once. */
  async say(text, { perSecond = Number.POSITIVE_INFINITY, type = "agentMessage", onChunk = () => {} } = {}) {
    const { runtime } = this.#session;
    const stream = this.stream(type);
    const start = runtime.now();
    for (const [index, chunk] of (Array.isArray(text) ? text : text.split(/(?<=\s)(?=\S)/)).entries()) {
      const earlyMs = start + (index * 1000) / perSecond - runtime.now();
      if (earlyMs > 0) await this.wait(earlyMs);
      stream.write(chunk);
      onChunk(index);
    }
    stream.end();
  }

  /** Calls a tool: `write` its output, then `end({ output, error, exitCode, outputImages, raw })`. */
  tool(toolName, input, description = undefined) {
    const roundId = this.#round();
    const callId = `call_${roundId}`;
    const argumentsJson = JSON.stringify(input);
    const fields = { type: "commandExecution", roundId, toolName, callId, argumentsJson, description };
    const call = this.#do((session) => session.record(this.id, { ...fields, status: "inProgress" }));
    const historyKey = call?.transcriptKey;
    const key = `tool:${historyKey}`;
    const item = { type: "commandExecution", id: key, callId, status: "inProgress" };
    this.#do((session) => session.upsert({ key, kind: "tool", turnId: this.id, roundId, callId, historyKey, item }));
    return {
      write: (delta) => this.#do((session) => session.append(key, "output", delta)),
      /** Blocks on the sandbox, and resolves with the user's verdict. */
      escalate: (deniedPath) => this.#do((session) => session.escalate({ tool: toolName, deniedPath })),
      end: (result = {}) =>
        this.#do((session) => {
          session.complete(call, result);
          session.dropOverlay("overlay/end", { roundId });
        }),
    };
  }

  /** Asks, which ends the turn. */
  ask(questions) {
    this.tool("ask_user", { questions }).end({ output: "asked", raw: { version: 1, questions } });
    this.#do((session) => session.endTurn("completed", { askPending: true }));
  }

  finish() {
    this.#do((session) => session.endTurn("completed"));
  }

  fail(message) {
    this.#do((session) => {
      session.record(this.id, { type: "systemMessage", eventKind: "error", status: "failed", error: message });
      session.endTurn("failed", { error: { message } });
    });
  }

  #round() {
    this.#do((session) => session.deliverSteering());
    return `r${this.#session.nextNumber()}`;
  }

  #do(action) {
    return this.signal.aborted ? undefined : action(this.#session);
  }
}
