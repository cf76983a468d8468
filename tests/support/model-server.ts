import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { listen } from "./process.ts";

export const MODEL = "test-model";

const textOf = ({ content }) =>
  typeof content === "string" ? content : content.flatMap((part) => part.text ?? []).join("\n");

/** One request to the model, answered step by step. */
class Turn {
  #response;

  constructor(request, body, response) {
    this.#response = response;
    this.headers = request.headers;
    this.body = body;
    /** The last user message. */
    this.prompt = textOf(body.messages.findLast(({ role }) => role === "user"));
    /** Resolves when the request ends, from either side. */
    this.closed = once(response, "close");
  }

  #event(data) {
    if (!this.#response.headersSent) this.#response.writeHead(200, { "content-type": "text/event-stream" });
    this.#response.write(`data: ${data}\n\n`);
    return this;
  }

  #delta(delta, finish_reason = null) {
    return this.#event(JSON.stringify({ id: "reply", model: MODEL, choices: [{ index: 0, delta, finish_reason }] }));
  }

  text = (content) => this.#delta({ content });

  reasoning = (reasoning_content) => this.#delta({ reasoning_content });

  tool = (name, input, id = "call-1") =>
    this.#delta({
      tool_calls: [{ index: 0, id, type: "function", function: { name, arguments: JSON.stringify(input) } }],
    });

  finish(reason = "stop") {
    this.#delta({}, reason).#event("[DONE]");
    this.#response.end();
  }

  fail(status, message, headers = {}) {
    this.#response.writeHead(status, { "content-type": "application/json", ...headers });
    this.#response.end(JSON.stringify({ error: { message } }));
  }

  /** Breaks the stream, after what has been written. */
  cut() {
    this.#response.socket?.end();
  }
}

/**
 * An OpenAI-compatible server with a scripted model. It answers `Reply to <prompt>`, unless a test has taken
 * the request with `next()` or replaced `respond`.
 */
export async function startModelServer({ token = "", port = 0 } = {}) {
  const takers = [];
  const model = {
    turns: [],
    prompts: () => model.turns.map((turn) => turn.prompt),
    next: () => new Promise((resolve) => takers.push(resolve)),
    respond: (turn) => turn.text("Reply to ").text(turn.prompt).finish(),
    async stop() {
      server.closeAllConnections();
      await once(server.close(), "close");
    },
  };
  const server = createServer(async (request, response) => {
    const reply = (status, body) =>
      response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
    if (token && request.headers.authorization !== `Bearer ${token}`)
      return reply(401, { error: { message: "bad key" } });
    if (request.url === "/v1/models")
      return reply(200, { object: "list", data: [{ id: MODEL }, { id: "other-model" }] });
    if (request.url !== "/v1/chat/completions") return reply(404, { error: { message: "not found" } });
    const body = await json(request).catch(() => undefined);
    if (!body) return reply(400, { error: { message: "bad body" } });
    const turn = new Turn(request, body, response);
    model.turns.push(turn);
    (takers.shift() ?? model.respond)(turn);
  });
  model.port = await listen(server, port);
  model.url = `http://127.0.0.1:${model.port}/v1`;
  return model;
}
