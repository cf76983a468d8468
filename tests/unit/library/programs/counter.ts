/** A host and its clients, as a user of the package writes them. It is only compiled. */
import { type ResourceElement, resource } from "@assistant-ui/tap";
import { StatewireDurableObject } from "sidewire/cloudflare";
import {
  ANY,
  getStateHost,
  readFilter,
  type StatewireHost,
  useStatewireCommands,
  useStatewireState,
} from "sidewire/host";
import { type StatewireHostInternal, type StatewireProtocol, StatewireSocketHost } from "sidewire/host-internal";
import { LocalStorageSession, localStorageSessionBackend, localStorageSessionNamespace } from "sidewire/local-storage";
import { statewireHost } from "sidewire/node";
import { type Statewire, StatewireClient, StatewireHttp, StatewireSendError, useStatewire } from "sidewire/statewire";
import { KeyValueSessionStorage, subscribeOutboxes } from "sidewire/storage";
import { commandFrame, createCounterElement, createSocketRecorder } from "sidewire/testing";

type State = { count: number };
type Commands = { add(by: number): number };

const hidden = readFilter([{ path: ["rows", ANY], rule: () => ({ omit: ["note"] }) }]);

const Counter = resource((restored?: unknown) => {
  const [state, control] = useStatewireState(() => (restored as State | undefined) ?? { count: 0 });
  const commands = useStatewireCommands({
    add(by: number) {
      this.applied();
      if (this.signal.aborted || this.context.locked) this.attach.reconnect("locked", { retry: 1000 });
      state.count += by;
      return state.count;
    },
  });
  const filter: StatewireHost.FilterDecider = (_protocol, _key, { caller }) => (caller.auth ? null : hidden);
  const subscribe = (listener: () => void) => {
    getStateHost(state)?.setOnChange(listener);
    return () => getStateHost(state)?.setOnChange(null);
  };
  return { state, commands, filter, snapshot: control.snapshot, subscribe };
});

const element: ResourceElement<Statewire<State, Commands>> = Counter();
const options: StatewireHostInternal.SocketHostOptions<string> = { authorize: ({ headers }) => String(headers.user) };
statewireHost({ transport: element, ...options });

const onAuthorized = (_auth: unknown, _selection: StatewireProtocol.Selection, _at: number) => {};
StatewireSocketHost(createCounterElement(), options, { hibernatable: true })
  .connect("c", createSocketRecorder(), { onAuthorized })
  ?.message(commandFrame("increment", 1));

export class Counters extends StatewireDurableObject<{ START: State }>((restored, env) =>
  Counter(restored ?? env.START),
) {
  override onRequest() {
    this.statewire.reconnect(({ auth }) => auth === "ann");
    return Response.json(this.env.START);
  }
}

const client = new StatewireClient({
  transport: StatewireHttp<State, Commands>({
    url,
    headers: async ({ staleAuth }) => ({ authorization: String(staleAuth) }),
    onFlush: ({ commands, reason }): void => {
      for (const { id } of reason === "reload" ? commands : []) client.outbox.hold(id);
    },
  }),
  storage: {
    session: KeyValueSessionStorage({
      backend: localStorage,
      principal: userId,
      key: threadId,
      limits: { outboxEntries: 9 },
    }),
  },
  context: { default: { page: "overview" } },
  canOvertake: { default: (entry, ahead) => entry.command.method !== ahead.command.method },
  optimistic(draft, { params: [by] }, { state }) {
    if (state !== "held") draft.count += by;
  },
  onConnectionChange(connection) {
    const error: StatewireClient.ConnectionError | undefined = connection.error;
    console.log(connection.status === "retrying" ? connection.nextRetryAt : error);
  },
});

const sum: number = await client.commands.add(1).catch((error) => {
  if (error instanceof StatewireSendError && error.failure.fate === "rejected") return Number(error.failure.payload);
  throw error;
});
// @ts-expect-error A command's parameters have types.
client.commands.add(String(sum));
// @ts-expect-error A remote state is absent until the snapshot.
client.state.count;

export function useCount(): number {
  return useStatewire({
    transport: Counter(),
    storage: { session: LocalStorageSession({ principal: userId, threadId }) },
  }).state.count;
}

subscribeOutboxes(
  localStorageSessionBackend,
  { namespace: localStorageSessionNamespace, principal: userId },
  (outboxes) => {
    const entries: StatewireClient.OutboxEntry[] = outboxes.flatMap((outbox) => outbox.entries);
    console.log(entries);
  },
);
