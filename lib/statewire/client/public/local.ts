import { coalesced } from "../../../io/coalesced.ts";
import { systemRuntime } from "../../../io/runtime.ts";
import { isolated, Listeners } from "../../../outbox/listeners.ts";
import type { CommandUpdate, SendFailure } from "../../../outbox/record.ts";
import { StatewireReject } from "../../host/reject.ts";
import { getStateHost } from "../../host/resources/state.ts";
import { DEFAULT_PROTOCOL } from "../../wire/names.ts";
import { CONNECTED, errorText } from "../connection.ts";
import type { InvokeOptions } from "../dispatcher.ts";
import { StatewireSendError } from "../send-error.ts";
import type { OnCommand, Source } from "./source.ts";
import type { Connection, Statewire } from "./types.ts";

const ALWAYS_CONNECTED: Connection = { ...CONNECTED, reconnect() {} };

/** Any transport that is not one of the remote ones, such as a host resource. Its commands are called directly. */
export class Local implements Source {
  readonly protocol = DEFAULT_PROTOCOL;
  readonly pending = [];
  readonly #onCommand: OnCommand;
  readonly #listeners = new Listeners();
  #transport: Statewire;

  constructor(transport: Statewire, onCommand: OnCommand) {
    this.#transport = transport;
    this.#onCommand = onCommand;
  }

  get state(): unknown {
    const { state, source = getStateHost(state) } = this.#transport;
    return source ? source.snapshot() : state;
  }

  get connection(): Connection {
    return this.#transport.connection ?? ALWAYS_CONNECTED;
  }

  get isBusy(): boolean {
    return this.#transport.isBusy ?? true;
  }

  get outbox(): Statewire["outbox"] {
    return this.#transport.outbox;
  }

  /** Takes the transport's latest output, and follows its state until the returned function is called. */
  follow(transport: Statewire): (() => void) | undefined {
    this.#transport = transport;
    this.#changed();
    const { state, source } = transport;
    if (!source) return getStateHost(state)?.document.subscribe(this.#changed);
    source.setOnChange(this.#changed);
    return () => source.setOnChange(null);
  }

  setContext(protocol: string, value: Statewire.Context): void {
    this.#transport.setContext?.(protocol, value);
  }

  async invoke(protocol: string, method: string, params: readonly unknown[], how?: InvokeOptions): Promise<unknown> {
    if (how?.hold) throw new Error("statewire: this transport calls its commands directly, and cannot hold one");
    const command = { protocol, id: systemRuntime.uuid(), method, params };
    // A transport with an outbox has a session under it, which reports for itself.
    const report = (step: Omit<CommandUpdate, "method" | "params">) =>
      isolated(() => this.outbox ?? this.#onCommand({ ...command, ...step }));
    report({ status: "posted" });
    try {
      const handler = this.#transport.commands[method];
      if (!handler) throw new StatewireReject(`unknown command ${method}`, { code: "unknown-command" });
      const result = await handler(...(params as never[]));
      report({ status: "settled", result });
      return result;
    } catch (error) {
      const failure = failureOf(error);
      report({ status: "settled", failure });
      throw new StatewireSendError(failure);
    }
  }

  readonly subscribe = this.#listeners.add;

  /** The mutations of one turn are published together, as a remote host's are. */
  readonly #changed = coalesced(() => this.#listeners.notify());
}

function failureOf(error: unknown): SendFailure {
  if (error instanceof StatewireSendError) return error.failure;
  if (!(error instanceof StatewireReject)) return { fate: "failed", cause: "server", message: errorText(error) };
  const { message, code, payload } = error;
  return {
    fate: "rejected",
    cause: "server",
    message,
    ...(code && { code }),
    ...(payload !== undefined && { payload }),
  };
}
