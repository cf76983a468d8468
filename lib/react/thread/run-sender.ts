import type { RunParams } from "../../model/run.ts";
import { StatewireSendError } from "../../statewire/client/send-error.ts";
import type { Command, RunCommand } from "./dialect.ts";

type Invoke = (method: string, params: object) => Promise<unknown>;

const OLD_BEHAVIORS = new Map([
  ["run/enqueue", "queue"],
  ["run/steer", "steer"],
]);

/** A command as the wire has it, read back into the dialect's shape. */
export function toCommand({ method, params }: { method: string; params: readonly unknown[] }): Command {
  const behavior = OLD_BEHAVIORS.get(method);
  return { ...(params[0] as object), ...(behavior ? { type: "run/send", behavior } : { type: method }) } as Command;
}

export const isRunCommand = (command: Command): command is RunCommand => command.type.startsWith("run/");

/**
 * Sends the dialect's commands. No protocol date tells whether a host has `run/send`, so this uses the older
 * `run/enqueue` and `run/steer` until the host says that it does not know them.
 */
export class RunSender {
  readonly #invoke: Invoke;
  readonly #isRunning: () => boolean;
  #hasSend = false;

  constructor(invoke: Invoke, isRunning: () => boolean) {
    this.#invoke = invoke;
    this.#isRunning = isRunning;
  }

  readonly send = (command: Command): Promise<unknown> => {
    const { type, ...params } = command;
    return type === "run/send" && !this.#hasSend
      ? this.#sendOld(params as RunParams["run/send"])
      : this.#invoke(type, params);
  };

  async #sendOld(send: RunParams["run/send"]): Promise<unknown> {
    const { behavior, ...params } = send;
    // The run may end by itself before the stop arrives, and the steer is right either way.
    if (behavior === "preempt" && this.#isRunning())
      await this.#invoke("run/stop", { runId: send.runId }).catch(() => {});
    try {
      return await this.#invoke(behavior === "steer" || behavior === "preempt" ? "run/steer" : "run/enqueue", params);
    } catch (error) {
      const failure = error instanceof StatewireSendError ? error.failure : undefined;
      if (failure?.fate !== "rejected" || failure.code !== "unknown-command") throw error;
      this.#hasSend = true;
      return this.#invoke("run/send", send);
    }
  }
}
