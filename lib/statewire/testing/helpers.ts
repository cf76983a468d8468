import { resource } from "@assistant-ui/tap";
import { useStatewireCommands } from "../host/resources/commands.ts";
import { useStatewireState } from "../host/resources/state.ts";
import { produce } from "../wire/draft.ts";

/** Waits one macrotask. */
export const tick = (): Promise<void> => new Promise((resolve) => setTimeout(resolve));

/** Waits three. */
export const settle = (): Promise<void> => tick().then(tick).then(tick);

/** Runs a mutator on a recording draft, as a client runs `optimistic`. `state` is left as it was. */
export const applyOptimistic = <State>(state: State, mutate: (draft: State) => void): State =>
  produce(state, mutate).state;

/** The smallest host: `{ count }`, and a command `increment`. */
export const createCounterElement = resource(function useCounter() {
  const [state] = useStatewireState(() => ({ count: 0 }));
  const commands = useStatewireCommands({
    increment() {
      state.count++;
    },
  });
  return { state, commands };
});

/** A frame of one statement, for the host's first protocol. */
export const commandFrame = (method: string, seq: number, params: unknown[] = []): string =>
  JSON.stringify({ cmd: [{ method, params, seq }] });

export type SocketRecorder = {
  readonly sent: string[];
  readonly closes: { code?: number; reason?: string }[];
  /** The latest message, parsed. */
  // biome-ignore lint/suspicious/noExplicitAny: tests read into it freely.
  last(): any;
  send(data: string): void;
  close(code?: number, reason?: string): void;
};

/** A socket that records what a host does with it. */
export function createSocketRecorder(): SocketRecorder {
  const sent: string[] = [];
  const closes: SocketRecorder["closes"] = [];
  return {
    sent,
    closes,
    last: () => JSON.parse(sent.at(-1) ?? "null"),
    send: (data) => void sent.push(data),
    close: (code, reason) => void closes.push({ code, reason }),
  };
}
