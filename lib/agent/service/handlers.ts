/** What the commands of a thread and of the list have in common. */
import { z } from "zod";
import { problemOf } from "../../model/problem.ts";
import { StatewireReject } from "../../statewire/host/reject.ts";
import type { CommandContext, Handler, Ledger } from "../../statewire/host/service.ts";
import type { Listing } from "../listing.ts";
import type { AgentStore, Watermark } from "../store.ts";
import { Refusal } from "../thread/refusal.ts";

export function ledgerOf(threadId: string | null, store: AgentStore, listing: () => Promise<Listing>): Ledger {
  return {
    load: (clientId) => store.watermark(threadId, clientId),
    save: async (clientId, _, seq) => (await listing()).raise({ threadId, clientId, seq }),
  };
}

/** The handler of a command that stores its watermark with its effect, and stores nothing when it fails. */
export function committing(
  threadId: string | null,
  run: (params: unknown, watermarks: readonly Watermark[]) => Promise<unknown>,
): Handler {
  return async (ctx: CommandContext, params: unknown) => {
    try {
      const result = await run(params, [{ threadId, clientId: ctx.caller.clientId, seq: ctx.seq }]);
      ctx.committed();
      return result;
    } catch (error) {
      throw rejectionOf(error);
    }
  };
}

export function rejectionOf(error: unknown): StatewireReject {
  if (error instanceof StatewireReject) return error;
  if (error instanceof Refusal) return new StatewireReject(error.message, { payload: { reason: error.reason } });
  const problem = problemOf(error);
  return new StatewireReject(problem.detail ?? problem.code, { code: "unavailable", payload: problem });
}

export function parse<Schema extends z.ZodType>(schema: Schema, input: unknown, code: string): z.output<Schema> {
  const result = schema.safeParse(input);
  if (!result.success) throw new StatewireReject(z.prettifyError(result.error), { code });
  return result.data;
}
