import { resource } from "@assistant-ui/tap";
import { useMemo } from "react";
import { problemOf } from "../../model/problem.ts";
import type { RunParams } from "../../model/run.ts";
import type { Statewire } from "../../statewire/client/public/types.ts";
import { StatewireSendError } from "../../statewire/client/send-error.ts";
import type { ThreadLink } from "./thread-link.ts";
import type { TranscriptView } from "./transcript.ts";

const METHODS = ["run/send", "run/dequeue", "run/edit", "run/reload", "run/stop", "run/continue", "run/input"] as const;

function transportOf(link: ThreadLink): Statewire<TranscriptView | undefined> {
  const offer = (method: keyof RunParams) => (params: never) =>
    link.offer(method, params).catch((error) => {
      throw new StatewireSendError({ fate: "rejected", cause: "server", payload: problemOf(error) });
    });
  let unsubscribe: (() => void) | undefined;
  return {
    state: link.transcript.get(),
    commands: Object.fromEntries(METHODS.map((method) => [method, offer(method)])),
    source: {
      snapshot: link.transcript.get,
      takeChanged: () => [[]],
      setOnChange(listener) {
        unsubscribe?.();
        unsubscribe = listener ? link.transcript.subscribe(listener) : undefined;
      },
    },
  };
}

/**
 * A thread's link as a local transport, whose commands are offers to the worker's outbox. Nothing is folded in
 * before the worker has it, since a local transport has no outbox of its own.
 */
export const LinkTransport = resource(function useLinkTransport(link: ThreadLink) {
  return useMemo(() => transportOf(link), [link]);
});
