import type { Selection } from "../wire/negotiation.ts";
import type { Fin, HelloLane } from "../wire/packet.ts";
import type { Client } from "./clients.ts";
import { type DocumentInit, HostDocument } from "./document.ts";
import type { Feeds } from "./feed.ts";
import { ATTACH_FAILED, FILTER_FAILED, reconnectFin } from "./fins.ts";
import { Lane } from "./lane.ts";
import type { Link } from "./link.ts";
import type { Settings } from "./options.ts";
import type { Attach, Caller, Context, Service } from "./service.ts";
import { View } from "./view.ts";

export type LaneName = { readonly name: string; readonly version: string; readonly ephemeral: boolean };
export type AttachedLane = LaneName & { readonly lane: Lane };

/** What an attachment needs of its engine. */
export type Hub = {
  readonly service: Service;
  readonly settings: Settings;
  readonly feeds: Feeds;
  /** It has something to send. */
  changed(attachment: Attachment): void;
  flush(): void;
};

type AttachmentInit = {
  readonly link: Link;
  readonly client: Client;
  readonly auth: unknown;
  readonly selection: Selection;
  readonly lanes: readonly LaneName[];
  /** The client has had its hello from an earlier life of the host, and holds these document numbers. */
  readonly resumed?: readonly number[];
};

const NO_CONTEXT: Context = Object.freeze({});

/** An authorized attach: its lanes, contexts and view, and the packet that it is about to be sent. */
export class Attachment implements Attach {
  readonly link: Link;
  readonly client: Client;
  readonly caller: Caller;
  readonly selection: Selection;
  readonly lanes: ReadonlyMap<string, AttachedLane>;
  readonly contexts = new Map<string, Context>();
  readonly view: View;
  readonly #hub: Hub;
  /** `opening` sends nothing yet; `hello` and `resume` name the first packet. */
  #next: "opening" | "hello" | "resume" | "patch" = "opening";
  readonly #resumed: boolean;
  #answers: string[] = [];
  #idle: boolean | undefined;

  constructor(hub: Hub, { link, client, auth, selection, lanes, resumed }: AttachmentInit) {
    this.#hub = hub;
    this.link = link;
    this.client = client;
    this.selection = selection;
    this.#resumed = resumed !== undefined;
    this.caller = {
      clientId: client.id,
      auth,
      get isConnected() {
        return client.attaches > 0;
      },
    };
    this.lanes = new Map(
      lanes.map((named) => {
        const lane = named.ephemeral ? new Lane(hub.settings.runtime, named.name, 0) : client.lanes.get(named.name);
        return [named.name, { ...named, lane: lane as Lane }];
      }),
    );
    for (const { lane, ephemeral } of this.lanes.values()) if (ephemeral) lane.listeners.add(this);
    this.view = new View(
      hub.feeds,
      {
        filterFor: ({ protocol, key }) => (hub.service.filter ? hub.service.filter(protocol, key ?? null, this) : null),
        changed: () => hub.changed(this),
        filterFailed: (error) => this.fail(error, FILTER_FAILED),
      },
      resumed,
    );
    link.onEnd(() => {
      this.view.close();
      for (const { lane } of this.lanes.values()) lane.listeners.delete(this);
    });
  }

  get signal(): AbortSignal {
    return this.link.signal;
  }

  version(protocol: string): string | undefined {
    return this.lanes.get(protocol)?.version;
  }

  context(protocol: string): Context {
    return this.contexts.get(protocol) ?? NO_CONTEXT;
  }

  include(document: HostDocument): void {
    if (!this.link.ended) this.view.include(document);
  }

  exclude(document: HostDocument): void {
    this.view.exclude(document);
  }

  mount<T>(init: DocumentInit<T>): HostDocument<T> {
    const document = new HostDocument(init);
    this.include(document);
    return document;
  }

  unmount(protocol: string, key?: readonly string[]): void {
    const document = this.document(protocol, key);
    if (document) this.exclude(document);
  }

  document(protocol: string, key?: readonly string[]): HostDocument | undefined {
    return this.view.find(protocol, key);
  }

  reconnect(code?: string, options?: { readonly retry?: number }): void {
    this.finish(reconnectFin(code, options));
  }

  finish(fin: Fin): void {
    this.#hub.flush();
    this.link.end(fin);
  }

  /** Ends it for a fault of the host's own. */
  fail(error: unknown, fin = ATTACH_FAILED): void {
    this.#hub.settings.onError(error);
    this.link.end(fin);
  }

  answer(json: string): void {
    this.#answers.push(json);
    this.#hub.changed(this);
  }

  greet(): void {
    this.#next = this.#resumed ? "resume" : "hello";
    this.#hub.changed(this);
    this.#hub.flush();
  }

  /** The next packet, if there is anything to say. Throws if a document has no JSON. */
  compose(idle: boolean): string | undefined {
    const next = this.#next;
    if (next === "opening" || this.link.ended) return undefined;
    this.#next = "patch";
    const ops = this.view.drain();
    if (next !== "patch") this.#joinDurableLanes();

    let packet = next === "hello" ? `,"syn":${this.#hello(idle)}` : "";
    if (ops || next === "hello") packet += `,"ops":[${ops}]`;
    if (this.#answers.length > 0) packet += `,"cmd":[${this.#answers.splice(0).join(",")}]`;
    if (idle !== this.#idle && next !== "hello") packet += `,"idle":${idle}`;
    this.#idle = idle;
    return packet ? `{${packet.slice(1)}}` : undefined;
  }

  #joinDurableLanes(): void {
    for (const { lane, ephemeral } of this.lanes.values()) {
      if (ephemeral || this.link.ended) continue;
      this.#answers.push(...lane.retained());
      lane.listeners.add(this);
    }
  }

  #hello(idle: boolean): string {
    const protocols = Array.from(
      this.lanes.values(),
      ({ name, version, ephemeral, lane }): HelloLane =>
        ephemeral ? { name, version, record: "ephemeral", seq: 0 } : { name, version, seq: lane.released },
    );
    return JSON.stringify({ version: this.selection.version, protocols, idle, id: this.#hub.service.id });
  }
}
