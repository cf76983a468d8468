import { useEffect, useState } from "react";
import { isString } from "../../wire/json.ts";
import { RESERVED_METHOD_PREFIX } from "../../wire/names.ts";
import { StatewireReject } from "../reject.ts";
import type { CommandContext, Context, Handler } from "../service.ts";

export type Commands = Record<string, (...params: never[]) => unknown>;

export type CommandsProxy<Handlers extends Commands> = {
  [Method in keyof Handlers]: (
    ...params: Parameters<Handlers[Method]>
  ) => Promise<Awaited<ReturnType<Handlers[Method]>>>;
};

/** A handler's `this`. */
export type Ctx = Omit<CommandContext, "seq" | "committed">;

/** What `this.context` and `this.version` read when a command is called in process. */
export type CommandsOptions = { readonly context?: () => Context; readonly version?: string };

function absent(what: string): never {
  throw new Error(`statewire: a command called in process has no ${what}`);
}

/** An object with a value for every method that `has` accepts. */
function byMethod<T>(names: () => string[], has: (method: string) => boolean, make: (method: string) => T) {
  const made = new Map<string, T>();
  const get = (_: unknown, method: string | symbol) => {
    // With a `then`, it would pass for a promise.
    if (!isString(method) || method === "then" || !has(method)) return undefined;
    if (!names().includes(method)) return make(method);
    if (!made.has(method)) made.set(method, make(method));
    return made.get(method);
  };
  return new Proxy<Record<string, T>>(
    {},
    {
      get,
      ownKeys: names,
      getOwnPropertyDescriptor(target, method) {
        const value = get(target, method);
        return value && { value, enumerable: true, configurable: true };
      },
    },
  );
}

/** How a host calls a commands object, or one of its functions, with a client's context. */
const servedTables = new WeakMap<object, Record<string, Handler>>();
const servedFunctions = new WeakMap<object, Handler>();

/** The latest handlers of a resource. Calls wait while it has none. */
class CommandTable {
  readonly proxy: Commands;
  #names: string[] = [];
  #handlers: Commands | undefined;
  #options: CommandsOptions = {};
  #mount = new AbortController();
  readonly #waiting: (() => void)[] = [];

  constructor() {
    const names = () => this.#names;
    const served = byMethod<Handler>(
      names,
      (method) => !this.#handlers || this.#names.includes(method),
      (method) =>
        (ctx, ...params) =>
          this.#call(method, ctx, params),
    );
    const local = (method: string) => {
      const call = async (...params: never[]) => this.#call(method, this.#localCtx(), params);
      servedFunctions.set(call, (ctx, ...params) => this.#call(method, ctx, params));
      return call;
    };
    this.proxy = byMethod(names, () => true, local);
    servedTables.set(this.proxy, served);
  }

  declare(handlers: Commands | undefined): void {
    const names = Object.keys(handlers ?? {}).filter((method) => typeof handlers?.[method] === "function");
    const reserved = names.find((method) => method.startsWith(RESERVED_METHOD_PREFIX));
    if (reserved) {
      throw new Error(
        `statewire: cannot register "${reserved}": the "${RESERVED_METHOD_PREFIX}" method namespace is reserved`,
      );
    }
    this.#names = names;
  }

  commit(handlers: Commands | undefined, options: CommandsOptions): void {
    this.#handlers = handlers;
    this.#options = options;
    if (handlers) this.#wake();
  }

  mount(): () => void {
    if (this.#mount.signal.aborted) this.#mount = new AbortController();
    return () => {
      this.#mount.abort(new Error("statewire: the resource that handles this command has unmounted"));
      this.#wake();
    };
  }

  #wake(): void {
    for (const resume of this.#waiting.splice(0)) resume();
  }

  #call(method: string, ctx: Ctx, params: never[]): unknown {
    this.#mount.signal.throwIfAborted();
    if (!this.#handlers) {
      return new Promise<void>((resume) => this.#waiting.push(resume)).then(() => this.#call(method, ctx, params));
    }
    const handler = Object.hasOwn(this.#handlers, method) && this.#handlers[method];
    if (typeof handler !== "function")
      throw new StatewireReject(`unknown command ${method}`, { code: "unknown-command" });
    return handler.apply(ctx, params);
  }

  #localCtx(): Ctx {
    const { context, version } = this.#options;
    return {
      caller: {
        get clientId() {
          return absent("client id");
        },
        auth: undefined,
        isConnected: true,
      },
      context: context?.() ?? {},
      get version() {
        return version ?? absent("version, unless its options give one");
      },
      get attach() {
        return absent("attach");
      },
      signal: this.#mount.signal,
      applied() {},
    };
  }
}

/** Registers a host resource's handlers. While `commands` is falsy, calls wait. */
export function useStatewireCommands<Handlers extends Commands>(
  commands: (Handlers & ThisType<Ctx>) | undefined | null | false,
  options: CommandsOptions = {},
): CommandsProxy<Handlers> {
  const [table] = useState(() => new CommandTable());
  const handlers = commands || undefined;
  table.declare(handlers);
  useEffect(() => table.mount(), [table]);
  useEffect(() => table.commit(handlers, options));
  return table.proxy as CommandsProxy<Handlers>;
}

/** The handlers that a host runs for a resource's `commands`, which may also be merged from several or be plain. */
export function handlersOf(commands: Commands): Record<string, Handler> {
  const plain = (call: Commands[string]): Handler =>
    servedFunctions.get(call) ?? ((ctx, ...params) => call.apply(ctx, params));
  return (
    servedTables.get(commands) ??
    Object.fromEntries(Object.entries(commands).map(([method, call]) => [method, plain(call)]))
  );
}
