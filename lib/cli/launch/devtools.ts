import { spawn } from "node:child_process";
import { EventEmitter, once } from "node:events";
import type { Readable, Writable } from "node:stream";

type Answer = { id?: number; result?: unknown; error?: { message: string } };

export type Browser = {
  /** Calls a DevTools method. Rejects if the browser exits first. */
  call<Result>(method: string, params?: object, sessionId?: string): Promise<Result>;
  readonly exited: Promise<unknown>;
};

/**
 * Starts a browser with DevTools on a pipe, which no other program can reach. Branded Chrome ignores
 * `--load-extension`, and loads an unpacked extension only this way.
 */
export function startBrowser(program: string, flags: readonly string[]): Browser {
  const child = spawn(program, ["--remote-debugging-pipe", "--enable-unsafe-extension-debugging", ...flags], {
    stdio: ["ignore", "ignore", "pipe", "pipe", "pipe"],
  });
  const [, , log, input, output] = child.stdio as [null, null, Readable, Writable, Readable];
  const answers = new EventEmitter();
  let lastWords = "";
  let unread = "";
  let lastId = 0;

  log.setEncoding("utf8").on("data", (text: string) => {
    lastWords = (lastWords + text).slice(-600);
  });
  output.setEncoding("utf8").on("data", (text: string) => {
    const messages = (unread + text).split("\0");
    unread = messages.pop() ?? "";
    for (const message of messages) {
      const answer: Answer = JSON.parse(message);
      answers.emit(String(answer.id), answer);
    }
  });
  // A broken pipe means that the browser has exited, which `exited` reports.
  for (const pipe of [input, output]) pipe.on("error", () => {});

  const exited = once(child, "exit");
  const gone = async ([code]: unknown[]): Promise<never> => {
    throw new Error(
      code === 0
        ? "The browser closed at once. Sidewire is probably open already: use that window, or close it first."
        : `The browser could not start. It needs a desktop, or the flag --headless. It said:\n${lastWords}`,
    );
  };

  return {
    exited,
    async call<Result>(method: string, params = {}, sessionId?: string) {
      const id = ++lastId;
      input.write(`${JSON.stringify({ id, method, params, sessionId })}\0`);
      const [{ result, error }] = (await Promise.race([once(answers, String(id)), exited.then(gone)])) as [Answer];
      if (error) throw new Error(`${method}: ${error.message}`);
      return result as Result;
    },
  };
}
