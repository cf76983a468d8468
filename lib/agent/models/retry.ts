import { APICallError } from "@ai-sdk/provider";
import { backoffMs } from "../../io/backoff.ts";
import { delay, type Runtime } from "../../io/runtime.ts";
import type { Turn } from "../agent.ts";
import { isBusy, problemOfRequest } from "./failure.ts";

const MAX_ATTEMPTS = 5;
const BACKOFF = { firstMs: 1000, maxMs: 30_000 };
/** A longer wait is for the user to sit out, so the run fails and offers Continue. */
const MAX_WAIT_MS = 5 * 60_000;

/**
 * Sends the request again for as long as the server turns it away as busy. One that got no answer at all may have
 * run, so it is never repeated. Fails with a `ProblemError`.
 */
export async function withRetries<Result>(
  runtime: Runtime,
  turn: Turn,
  request: () => PromiseLike<Result>,
): Promise<Result> {
  try {
    for (let attempt = 1; ; attempt++) {
      try {
        return await request();
      } catch (error) {
        const failure = problemOfRequest(error);
        const busy = APICallError.isInstance(error) && isBusy(error.statusCode ?? 0);
        if (!busy || failure.problem.code !== "model-error" || attempt === MAX_ATTEMPTS) throw failure;
        const waitMs = askedWaitMs(error.responseHeaders, runtime.now()) ?? backoffMs(runtime, BACKOFF, attempt);
        if (waitMs > MAX_WAIT_MS) throw failure;
        turn.notify({ code: "retrying", detail: `${failure.problem.detail} (${Math.ceil(waitMs / 1000)} s)` });
        await delay(runtime, waitMs, turn.signal);
      }
    }
  } finally {
    turn.notify(undefined);
  }
}

/** `Retry-After` is seconds or a date; OpenAI and Anthropic add a finer header. */
function askedWaitMs(headers: Record<string, string> = {}, now: number): number | undefined {
  const after = headers["retry-after"];
  const waits = [Number(headers["retry-after-ms"]), Number(after) * 1000, Date.parse(after ?? "") - now];
  const wait = waits.find(Number.isFinite);
  return wait === undefined ? undefined : Math.max(0, wait);
}
