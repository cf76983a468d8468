import { z } from "zod";
import { INTEREST_PROTOCOL } from "../../model/harness.ts";
import { StatewireReject } from "../../statewire/host/reject.ts";
import type { Attach, CommandContext, Context, Handler, Ledger, Service } from "../../statewire/host/service.ts";
import { isOversizedContext } from "../../statewire/wire/frame.ts";
import { applyOps } from "../../statewire/wire/ops.ts";
import { CONTEXT_LANE, THREAD_PROTOCOL } from "../protocol.ts";
import { COMMANDS } from "../thread/commands.ts";
import type { Thread } from "../thread/thread.ts";
import { committing, parse } from "./handlers.ts";
import { FIRST_INTERESTS, Interests, ThreadContext } from "./interest.ts";
import { failAttach, type ThreadDocuments } from "./thread-documents.ts";

export type LoadedThread = { readonly thread: Thread; readonly documents: ThreadDocuments };

const Values = z.record(z.string(), z.unknown());
const path = z.array(z.union([z.string(), z.int().min(0)]));
const Ops = z.array(
  z.union([
    z.object({ op: z.enum(["add", "replace"]), path, value: z.json() }),
    z.object({ op: z.literal("remove"), path }),
  ]),
);

/** The `harness-sdk` protocol for one thread, which is loaded only once an attach has been authorized. */
export function threadService(threadId: string, ledger: Ledger, load: () => Promise<LoadedThread>): Service {
  let documents: ThreadDocuments | undefined;

  const runs = Object.entries(COMMANDS).map(([method, command]) => [
    method,
    committing(threadId, async (params, watermarks) => {
      const loaded = await load();
      const result = await loaded.thread.command(command, params, watermarks);
      await loaded.documents.settled();
      return result;
    }),
  ]);
  const lanes: Record<string, Record<string, Handler>> = {
    [THREAD_PROTOCOL.name]: Object.fromEntries(runs),
    [INTEREST_PROTOCOL]: {
      set: ({ attach }, interests: unknown) =>
        documents?.watch(attach, parse(Interests, interests, "invalid-interest")),
    },
    [CONTEXT_LANE]: {
      set: (ctx, values: unknown) => setValues(ctx, () => values),
      patch: (ctx, ops: unknown) => setValues(ctx, (values) => applyOps(values, Ops.parse(ops))),
    },
  };

  const interestsOf = (context: Context) => (context as z.infer<typeof ThreadContext>).interest ?? FIRST_INTERESTS;
  const watched = new WeakMap<Attach, Context>();
  async function watch(attach: Attach): Promise<void> {
    const context = attach.context(THREAD_PROTOCOL.name);
    if (watched.get(attach) === context || attach.signal.aborted) return;
    watched.set(attach, context);
    await documents?.watch(attach, interestsOf(context));
  }

  return {
    id: threadId,
    ledger,
    protocols: [
      {
        ...THREAD_PROTOCOL,
        subprotocols: (version) =>
          (version === THREAD_PROTOCOL.minVersion ? [INTEREST_PROTOCOL, CONTEXT_LANE] : [INTEREST_PROTOCOL]).map(
            (name) => ({
              name,
              ephemeral: true,
            }),
          ),
      },
    ],
    async attach(attach) {
      try {
        ({ documents } = await load());
      } catch (error) {
        return failAttach(attach, error);
      }
      await watch(attach);
    },
    detach: (attach) => documents?.leave(attach),
    commands: (protocol) => lanes[protocol],
    validateContext(protocol, value) {
      if (protocol === THREAD_PROTOCOL.name) parse(ThreadContext, value, "invalid-interest");
    },
    contextChanged: (_protocol, _value, attach) => watch(attach),
  };
}

function setValues({ attach }: CommandContext, change: (values: unknown) => unknown): void {
  const document = attach.document(CONTEXT_LANE);
  let value: Context;
  try {
    value = Values.parse(change(document?.value ?? {}));
  } catch (error) {
    throw new StatewireReject((error as Error).message, { code: "invalid-params" });
  }
  if (isOversizedContext({ protocol: CONTEXT_LANE, value })) {
    throw new StatewireReject("The context is too large.", { code: "invalid-params" });
  }
  if (document) document.set(value);
  else attach.mount({ protocol: CONTEXT_LANE, main: true, value });
}
