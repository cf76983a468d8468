/** A thread over a state of the application's own, as a user of the package writes it. It is only compiled. */
import type { ThreadMessage } from "@assistant-ui/core";
import { LocalStorageComposerDrafts } from "sidewire/local-storage";
import { runsMaterialize, StatewireThread, useStatewireRuns, useStatewireSendCommand } from "sidewire/react";
import { type StatewireDocuments, StatewireWebsocket } from "sidewire/statewire";

type State = StatewireThread.RunsState & { messages: StatewireThread.RunsQueueEntry[] };

declare function toMessage(entry: StatewireThread.RunQueueItem): ThreadMessage;

StatewireThread<State>({
  transport: StatewireWebsocket({ url }),
  initialState: { status: "ready", runs: [], messages: [] },
  converter(state, { mounted, runs }) {
    const documents: StatewireDocuments.Document[] = [...mounted.values()];
    return { messages: [...state.messages, ...runs.held].map(toMessage), state: { documents: documents.length } };
  },
  materialize: (draft) => runsMaterialize(draft, { append: (message) => draft.messages.push(message) }),
  stopPayload: () => ({ reason: "user" }),
  storage: { composer: LocalStorageComposerDrafts({ principal: userId, threadId }) },
});

export function useColourPicker() {
  const send = useStatewireSendCommand();
  const { inputRequests, queue, dispatching, error } = useStatewireRuns();
  const outcomes: readonly StatewireThread.RunsInputOutcome[] | undefined = dispatching?.inputOutcomes;
  const request = inputRequests?.find(({ type }) => type === "pick-colour");
  const pick = request && (() => send({ type: "run/input", requestId: request.id, response: "red" }));
  return { pick, outcomes, meta: queue[0]?.meta ?? dispatching?.rootMeta, retryAfter: error?.retryAfter };
}
