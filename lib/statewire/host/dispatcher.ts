import type { Statement } from "../wire/frame.ts";
import { CAPACITY_RETRY_MS, MAX_CLIENT_INFLIGHT } from "../wire/limits.ts";
import { LIST_COMMANDS_METHOD } from "../wire/names.ts";
import type { Refusal } from "../wire/packet.ts";
import { check } from "../wire/protocol-error.ts";
import { decodeValue } from "../wire/value.ts";
import type { AttachedLane, Attachment } from "./attachment.ts";
import type { Client, Clients } from "./clients.ts";
import type { Lane, Verdict } from "./lane.ts";
import type { Settings } from "./options.ts";
import { StatewireReject } from "./reject.ts";
import type { CommandContext, Context, Ledger, Service } from "./service.ts";

type Command = {
  readonly attachment: Attachment;
  readonly on: AttachedLane;
  readonly statement: Statement;
  readonly context: Context;
};

const UNAVAILABLE: Verdict = {
  type: "rejected",
  code: "unavailable",
  message: "the host could not record the command",
};

const isThenable = (value: unknown): value is PromiseLike<unknown> =>
  typeof (value as { then?: unknown } | null | undefined)?.then === "function";

export function checkLanes(attachment: Attachment, statements: readonly Statement[]): void {
  for (const { protocol } of statements) {
    check(attachment.lanes.has(protocol), "a statement names a protocol that was not negotiated");
  }
}

/** Admits statements and runs their handlers, each at most once. */
export class Dispatcher {
  readonly #service: Service;
  readonly #settings: Settings;
  readonly #clients: Clients;
  readonly #ended: () => void;
  readonly #disposal = new AbortController();
  /** The lanes that have had commands and may still owe answers. */
  readonly #active = new Set<Lane>();
  readonly #storing = new Map<Lane, Promise<void>>();
  #running = 0;
  /** The commands running on durable lanes, which are the host's work in progress. */
  working = 0;
  /** Counts the commands ever admitted on durable lanes. */
  admitted = 0;

  constructor(service: Service, settings: Settings, clients: Clients, ended: () => void) {
    this.#service = service;
    this.#settings = settings;
    this.#clients = clients;
    this.#ended = ended;
  }

  get isQuiet(): boolean {
    return this.#running === 0 && this.#storing.size === 0;
  }

  /** Admits all of the new statements, or none. `pending` collects the handlers that did not end at once. */
  submit(attachment: Attachment, statements: readonly Statement[], pending?: unknown[]): Refusal | undefined {
    const commands: Command[] = [];
    const tops = new Map<AttachedLane, number>();
    let gap = false;
    for (const statement of statements) {
      const on = attachment.lanes.get(statement.protocol) as AttachedLane;
      if (statement.seq <= on.lane.watermark) {
        const answer = on.lane.repeat(statement.seq);
        if (answer) attachment.answer(answer);
        continue;
      }
      gap ||= !tops.has(on) && statement.seq > on.lane.watermark + 1;
      tops.set(on, statement.seq);
      commands.push({ attachment, on, statement, context: attachment.context(on.name) });
    }
    if (commands.length === 0) return undefined;
    if (gap || !this.#hasRoom(attachment, commands.length)) {
      const protocols = Array.from(attachment.lanes.values(), ({ name, lane }) => ({ name, seq: lane.released }));
      return gap ? { protocols } : { protocols, retry: CAPACITY_RETRY_MS };
    }

    for (const command of commands) this.#admit(command);
    const waits = ({ ephemeral }: AttachedLane) => !ephemeral && !this.#service.ledger && !!this.#settings.clients;
    for (const [on, top] of tops) {
      if (on.ephemeral || !(this.#service.ledger || waits(on))) on.lane.release(top, !on.ephemeral);
    }
    const saving = commands.filter(({ on }) => waits(on));
    if (saving.length > 0) void this.#runOnceSaved(attachment.client, saving, tops);
    for (const command of commands) {
      if (waits(command.on)) continue;
      const outcome = this.#run(command);
      if (outcome && command.on.name.includes("/")) pending?.push(outcome);
    }
    return undefined;
  }

  /** Answers `crashed` to the commands that still run, and aborts them. */
  async dispose(): Promise<void> {
    for (const lane of this.#active) lane.crash();
    this.#disposal.abort();
    await Promise.all(this.#storing.values());
  }

  #hasRoom(attachment: Attachment, count: number): boolean {
    let inflight = count;
    for (const { lane } of attachment.lanes.values()) inflight += lane.inflight;
    return inflight <= MAX_CLIENT_INFLIGHT && this.#running + count <= this.#settings.maxInflightCommands;
  }

  #admit({ attachment, on }: Command): void {
    on.lane.admit();
    this.#active.add(on.lane);
    this.#running++;
    attachment.client.holds++;
    if (on.ephemeral) return;
    this.working++;
    this.admitted++;
  }

  async #runOnceSaved(client: Client, commands: readonly Command[], tops: ReadonlyMap<AttachedLane, number>) {
    const saved = await this.#clients.save(client).then(
      () => true,
      () => false,
    );
    if (this.#disposal.signal.aborted) return;
    for (const [{ lane }, top] of tops) lane.release(top, saved);
    for (const command of commands) {
      if (saved) void this.#run(command);
      else this.#end(command, UNAVAILABLE);
    }
  }

  #run(command: Command): PromiseLike<void> | undefined {
    const succeed = (payload: unknown) => this.#end(command, { type: "result", payload });
    const fail = (error: unknown) => this.#end(command, this.#verdictOf(error));
    let result: unknown;
    try {
      result = this.#call(command);
    } catch (error) {
      return void fail(error);
    }
    return isThenable(result) ? result.then(succeed, fail) : void succeed(result);
  }

  #call({ attachment, on, statement: { seq, method, params, meta }, context }: Command): unknown {
    this.#disposal.signal.throwIfAborted();
    const handlers = this.#service.commands(on.name) ?? {};
    if (method === LIST_COMMANDS_METHOD) return Object.keys(handlers).sort();
    const handler = Object.hasOwn(handlers, method) && handlers[method];
    if (!handler) throw new StatewireReject(`unknown command ${method.slice(0, 100)}`, { code: "unknown-command" });
    let decoded: never[];
    try {
      decoded = decodeValue(params, meta, { refuseUnknownTypes: true }) as never[];
    } catch (error) {
      throw new StatewireReject((error as Error).message, { code: "invalid-params" });
    }
    const ctx: CommandContext = {
      caller: attachment.caller,
      attach: attachment,
      seq,
      context,
      version: on.version,
      signal: on.ephemeral ? attachment.signal : this.#disposal.signal,
      applied: () => on.lane.applied(seq),
      committed: () => {
        on.lane.release(seq, true);
        this.#store(attachment.client, on.lane);
      },
    };
    return handler(ctx, ...decoded);
  }

  #verdictOf(error: unknown): Verdict {
    if (error instanceof StatewireReject) {
      return { type: "rejected", code: error.code, message: error.message, payload: error.payload };
    }
    if (!this.#disposal.signal.aborted) this.#settings.onError(error);
    return { type: "failed", message: error instanceof Error ? error.message : undefined };
  }

  #end({ attachment: { client }, on, statement: { seq } }: Command, verdict: Verdict): void {
    try {
      on.lane.settle(seq, verdict);
    } catch (error) {
      on.lane.settle(seq, this.#verdictOf(error));
    }
    this.#store(client, on.lane);
    if (on.lane.inflight === 0) this.#active.delete(on.lane);
    this.#running--;
    if (!on.ephemeral) this.working--;
    this.#clients.release(client);
    this.#ended();
  }

  /** Has the ledger store the watermark of commands that ended without committing it, one write at a time. */
  #store(client: Client, lane: Lane): void {
    const { ledger } = this.#service;
    if (!ledger || this.#storing.has(lane) || lane.storable === undefined) return;
    client.holds++;
    this.#storing.set(lane, this.#storeAll(ledger, client, lane));
  }

  async #storeAll(ledger: Ledger, client: Client, lane: Lane): Promise<void> {
    // The rest of the frame runs first, and shares the write.
    await undefined;
    for (let seq = lane.storable; seq !== undefined; seq = lane.storable) {
      try {
        await ledger.save(client.id, lane.protocol, seq);
        lane.release(seq, true);
      } catch (error) {
        this.#settings.onError(error);
        lane.release(seq, false);
      }
    }
    this.#storing.delete(lane);
    if (lane.inflight === 0) this.#active.delete(lane);
    this.#clients.release(client);
    this.#ended();
  }
}
