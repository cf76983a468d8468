import { childOf } from "../../io/signals.ts";
import { originsFor } from "../../model/address.ts";
import type { Backend, Driver, ThreadList } from "../../model/backend.ts";
import type { Connection, ConnectionKind, ConnectionView, LinkState } from "../../model/connection.ts";
import { ProblemError } from "../../model/problem.ts";
import type { Outbox } from "../../outbox/outbox.ts";
import type { Environment } from "../environment.ts";
import { Tether } from "../tether.ts";

export type Drivers = Readonly<Record<ConnectionKind, Driver<Outbox>>>;

/** A saved connection in use. An edit that matters to its backend replaces it, which ends all its links. */
export class Server {
  connection: Connection;
  readonly driver: Driver<Outbox>;
  readonly list: Tether<ThreadList>;
  readonly life: AbortController;
  permitted = true;
  #backend: Backend<Outbox> | undefined;

  constructor(env: Environment, connection: Connection, driver: Driver<Outbox>) {
    this.connection = connection;
    this.driver = driver;
    this.list = new Tether(env);
    this.life = childOf(env.signal);
  }

  get backend(): Backend<Outbox> {
    this.#backend ??= this.driver.connect(this.connection, this.life.signal);
    return this.#backend;
  }

  /** A permission that was taken back looks to a backend like any other failure. */
  explain(link: LinkState): LinkState {
    return "problem" in link && !this.permitted ? { ...link, problem: { code: "permission-missing" } } : link;
  }

  get view(): ConnectionView {
    const { token, ...connection } = this.connection;
    return { ...connection, hasToken: token !== "", link: this.explain(this.list.state), setup: this.driver.setup };
  }
}

export class Connections {
  readonly drivers: Drivers;
  readonly #env: Environment;
  readonly #servers = new Map<string, Server>();

  constructor(env: Environment, drivers: Drivers) {
    this.#env = env;
    this.drivers = drivers;
  }

  async load(): Promise<void> {
    for (const connection of await this.#env.store.connections.all()) this.#start(connection);
    this.checkPermissions().catch(this.#env.report);
  }

  get all(): Server[] {
    return [...this.#servers.values()].sort((a, b) => a.connection.name.localeCompare(b.connection.name));
  }

  find(id: string): Server | undefined {
    return this.#servers.get(id);
  }

  get(id: string): Server {
    const server = this.find(id);
    if (!server) throw new ProblemError("no-connection");
    return server;
  }

  async put(connection: Connection): Promise<void> {
    await this.#env.store.connections.put(connection);
    const old = this.find(connection.id);
    const dialled = ["kind", "address", "token", "model"] as const;
    if (old && dialled.every((field) => old.connection[field] === connection[field])) {
      old.connection = connection;
      old.permitted = true;
    } else {
      old?.life.abort();
      this.#start(connection);
    }
    this.#env.changed();
  }

  /** Its links end first, so that nothing is written for it after its records are gone. */
  async remove(id: string): Promise<void> {
    const server = this.find(id);
    this.#servers.delete(id);
    server?.life.abort();
    try {
      await this.#env.store.connections.remove(id);
    } catch (error) {
      if (server) this.#start(server.connection);
      throw error;
    } finally {
      this.#env.changed();
    }
  }

  async checkPermissions(): Promise<void> {
    for (const server of this.all) {
      const { kind, address } = server.connection;
      server.permitted = await this.#env.platform.hasPermission(originsFor(kind, address));
    }
    this.#env.changed();
  }

  #start(connection: Connection): void {
    this.#servers.set(connection.id, new Server(this.#env, connection, this.drivers[connection.kind]));
  }
}
