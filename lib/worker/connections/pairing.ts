import { childOf } from "../../io/signals.ts";
import { ProblemError } from "../../model/problem.ts";
import type { AppCommands } from "../../model/view.ts";
import type { Core } from "../core.ts";
import type { Handlers } from "../views/serve.ts";
import { saveConnection } from "./editing.ts";
import { checkReach } from "./probe.ts";

export type StartPairing = (invitation: string) => {
  readonly comparison: string;
  readonly address: string;
  /** Resolves with the hub's token. */
  finish(signal: AbortSignal): Promise<string>;
};

/** One view's pairing, which ends with the view or when it begins another. */
export function pairingCommands(core: Core, start: StartPairing, signal: AbortSignal) {
  let pending: { pairing: ReturnType<StartPairing>; life: AbortController } | undefined;
  return {
    "pairing/start"({ invitation }) {
      pending?.life.abort();
      const pairing = start(invitation);
      pending = { pairing, life: childOf(signal) };
      return { comparison: pairing.comparison, address: pairing.address };
    },
    async "pairing/finish"({ name, allowInsecure }) {
      if (!pending) throw new ProblemError("pairing-failed");
      const { pairing, life } = pending;
      const input = { kind: "evener", name, address: pairing.address, allowInsecure } as const;
      await checkReach(core.env, input);
      return { id: await saveConnection(core, { ...input, token: await pairing.finish(life.signal) }) };
    },
    "pairing/cancel": () => pending?.life.abort(),
  } satisfies Partial<Handlers<AppCommands>>;
}
