import type { Runtime } from "../../../io/runtime.ts";
import { timedChildOf } from "../../../io/signals.ts";
import { ProblemError } from "../../../model/problem.ts";
import { StatewireSendError } from "../../../statewire/client/send-error.ts";
import { Session } from "../../../statewire/client/session.ts";
import type { Transport } from "../../../statewire/client/transport.ts";
import type { Offer } from "../../../statewire/wire/negotiation.ts";
import { greeted, problemFor } from "./link.ts";

const VISIT_MS = 15_000;

export type Instance = { readonly runtime: Runtime; readonly transport: Transport; readonly offers: readonly Offer[] };

/**
 * Attaches for the length of `work`. It has a client id of its own, so that its commands stay out of any outbox's
 * lane and are never sent again later. Fails with a `ProblemError`.
 */
export async function visit<T>(instance: Instance, signal: AbortSignal, work: (session: Session) => Promise<T> | T) {
  const life = timedChildOf(signal, instance.runtime, VISIT_MS);
  const ended = new Promise<never>((_, reject) => {
    if (life.signal.aborted) reject(new ProblemError("unreachable"));
    life.signal.addEventListener("abort", () => reject(new ProblemError("unreachable")));
  });
  const session = new Session(instance, life.signal);
  try {
    return await Promise.race([ended, greeted(session).then(() => work(session))]);
  } catch (error) {
    if (!(error instanceof StatewireSendError)) throw error;
    const { code, detail } = problemFor(error.failure);
    throw new ProblemError(code, detail);
  } finally {
    life.abort();
  }
}
