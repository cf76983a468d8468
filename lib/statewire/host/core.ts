import { type ContextEntry, type Frame, readFrame } from "../wire/frame.ts";
import { MAX_FRAME_STATEMENTS } from "../wire/limits.ts";
import { negotiate, type Selection } from "../wire/negotiation.ts";
import type { Fin, Refusal } from "../wire/packet.ts";
import { ProtocolError } from "../wire/protocol-error.ts";
import { Attachment, type Hub, type LaneName } from "./attachment.ts";
import { Clients } from "./clients.ts";
import { announceContexts, installContexts } from "./contexts.ts";
import { checkLanes, Dispatcher } from "./dispatcher.ts";
import { Feeds } from "./feed.ts";
import { ATTACH_FAILED, EVICTED, malformed, OTHER_IDENTITY, OVERLOADED } from "./fins.ts";
import { Link, type Pipe } from "./link.ts";
import type { Settings } from "./options.ts";
import type { Service } from "./service.ts";

/** Who attaches, and what was agreed with them. */
export type Grant = { readonly auth: unknown; readonly selection: Selection; readonly authorizedAt: number };

export type Opening = Grant & {
  readonly clientId: string;
  readonly frame?: Record<string, unknown>;
  readonly resumed?: { readonly documents: readonly number[]; readonly contexts: readonly ContextEntry[] };
  /** Runs before each packet or frame that changed the attach's document numbers, contexts or ephemeral lanes. */
  readonly onChange?: (attachment: Attachment) => void;
};

export const hasTooManyStatements = ({ cmd }: Record<string, unknown>): boolean =>
  Array.isArray(cmd) && cmd.length > MAX_FRAME_STATEMENTS;

/** The engine behind both transports: it opens attaches, takes their frames and flushes their packets. */
export class Core implements Hub {
  readonly service: Service;
  readonly settings: Settings;
  readonly feeds = new Feeds(() => this.#schedule());
  /** With each its `onChange`. */
  readonly attachments = new Map<Attachment, Opening["onChange"]>();
  readonly #links = new Set<Link>();
  readonly #clients: Clients;
  readonly #dispatcher: Dispatcher;
  readonly #changed = new Set<Attachment>();
  #flush: "none" | "scheduled" | "running" = "none";
  #busy = false;
  #idle = true;
  #admittedWhenIdle = 0;
  #disposal: Promise<void> | undefined;

  constructor(service: Service, settings: Settings) {
    this.service = service;
    this.settings = settings;
    this.#clients = new Clients(settings);
    this.#dispatcher = new Dispatcher(service, settings, this.#clients, () => {
      this.#schedule();
      this.#reportIfUnused();
    });
  }

  get isUnused(): boolean {
    return this.#links.size === 0 && this.#dispatcher.isQuiet;
  }

  get isDisposed(): boolean {
    return this.#disposal !== undefined;
  }

  setBusy(busy: boolean): void {
    this.#busy = busy;
    this.#schedule();
  }

  /** A new connection. It has already ended if the host is full or disposed. */
  link(pipe: Pipe): Link {
    const link = new Link(pipe, this.settings);
    if (this.#disposal) link.end(EVICTED);
    else if (this.attachments.size >= this.settings.maxSubscribers) link.end(OVERLOADED);
    this.#links.add(link);
    link.onEnd(() => {
      this.#links.delete(link);
      // Once the attach's own cleanups have run.
      queueMicrotask(() => this.#reportIfUnused());
    });
    return link;
  }

  /** Authorizes, then negotiates. Throws the `Response` that `authorize` refused with; other failures end the link. */
  async grant(link: Link, headers: Record<string, string>): Promise<Grant | undefined> {
    let auth: unknown;
    try {
      auth = await this.settings.authorize?.({ headers });
    } catch (error) {
      if (error instanceof Response) throw error;
      return void this.abandon(link, error);
    }
    const outcome = negotiate(headers, this.service.protocols);
    if ("fin" in outcome) return void link.end(outcome.fin);
    return { auth, selection: outcome.selection, authorizedAt: this.settings.runtime.now() };
  }

  /** Resolves once the hello has gone out, or the link has ended. */
  async open(link: Link, opening: Opening): Promise<Attachment | undefined> {
    try {
      const attachment = await this.#register(link, opening);
      if (attachment) await this.#greet(attachment, opening);
      return attachment;
    } catch (error) {
      return void this.abandon(link, error);
    }
  }

  /** Takes a frame. Throws a `ProtocolError` if it is malformed. */
  receive(attachment: Attachment, source: Record<string, unknown>): Refusal | undefined {
    const { cmd, ctx } = this.#read(attachment, source);
    void announceContexts(this.service, attachment, ctx);
    if (attachment.link.ended) return undefined;
    const refusal = this.#dispatcher.submit(attachment, cmd);
    if (ctx.length > 0 || cmd.some(({ protocol }) => attachment.lanes.get(protocol)?.ephemeral)) {
      this.attachments.get(attachment)?.(attachment);
    }
    this.#schedule();
    return refusal;
  }

  /** Sends a refusal in band, after the answers that came before it. */
  refuse(attachment: Attachment, refusal: Refusal): void {
    this.flush();
    attachment.link.send(JSON.stringify({ syn: refusal }));
  }

  changed(attachment: Attachment): void {
    this.#changed.add(attachment);
    if (this.#flush !== "running") this.#schedule();
  }

  /** Every packet is composed before any is sent, since an in-process client may answer one at once. */
  flush(): void {
    if (this.#flush === "running") return;
    this.#flush = "running";
    const idle = !this.#busy && this.#dispatcher.working === 0;
    const cameToRest = idle && (!this.#idle || this.#admittedWhenIdle !== this.#dispatcher.admitted);
    if (idle !== this.#idle) for (const attachment of this.attachments.keys()) this.#changed.add(attachment);
    this.#idle = idle;

    this.feeds.flush();
    const packets = this.#compose(idle);
    this.#flush = "none";
    const now = this.settings.runtime.now();
    for (const [link, packet] of packets) link.send(packet, now);

    if (!cameToRest || !this.#dispatcher.isQuiet) return;
    this.#admittedWhenIdle = this.#dispatcher.admitted;
    if (this.settings.finOnIdle) for (const { link } of [...this.attachments.keys()]) link.end({ reason: "idle" });
  }

  finish(fin: Fin): void {
    this.flush();
    for (const link of [...this.#links]) link.end(fin);
  }

  dispose(): Promise<void> {
    if (!this.#disposal) {
      this.#busy = true;
      this.#disposal = this.#dispatcher.dispose().then(() => this.#clients.close());
      this.finish(EVICTED);
    }
    return this.#disposal;
  }

  #compose(idle: boolean): [Link, string][] {
    const packets: [Link, string][] = [];
    for (const attachment of this.#changed) {
      try {
        const packet = attachment.compose(idle);
        if (!packet) continue;
        packets.push([attachment.link, packet]);
        if (attachment.view.renumbered) this.attachments.get(attachment)?.(attachment);
        attachment.view.renumbered = false;
      } catch (error) {
        attachment.fail(error);
      } finally {
        this.#changed.delete(attachment);
      }
    }
    return packets;
  }

  #schedule(): void {
    if (this.#flush === "scheduled") return;
    if (this.#flush === "none") this.#flush = "scheduled";
    this.settings.defer(() => this.flush());
  }

  #reportIfUnused(): void {
    if (this.isUnused && !this.#disposal) this.settings.onUnused?.();
  }

  /** Ends a link whose attach could not be made. */
  abandon(link: Link, error: unknown): void {
    if (!(error instanceof ProtocolError)) this.settings.onError(error);
    link.end(error instanceof ProtocolError ? malformed(error.message) : ATTACH_FAILED);
  }

  #lanesOf({ protocols }: Selection): LaneName[] {
    return protocols.flatMap(({ name, version }) => {
      const hosted = this.service.protocols.find((protocol) => protocol.name === name);
      const lanes = [{ name, ephemeral: hosted?.ephemeral }, ...(hosted?.subprotocols?.(version) ?? [])];
      return lanes.map(({ name, ephemeral = false }) => ({ name, version, ephemeral }));
    });
  }

  async #register(link: Link, opening: Opening): Promise<Attachment | undefined> {
    const { clientId, auth, selection, authorizedAt, resumed, onChange } = opening;
    link.authorized(authorizedAt);
    if (link.ended) return undefined;
    const lanes = this.#lanesOf(selection);
    const durable = lanes.flatMap(({ name, ephemeral }) => (ephemeral ? [] : name));
    const client = await this.#clients.hold(clientId, auth, durable, this.service.ledger);
    if (!client) return void link.end(OTHER_IDENTITY);
    link.onEnd(() => this.#clients.release(client));
    if (this.attachments.size >= this.settings.maxSubscribers) link.end(OVERLOADED);
    if (link.ended) return undefined;

    const attachment = new Attachment(this, { link, client, auth, selection, lanes, resumed: resumed?.documents });
    this.attachments.set(attachment, onChange);
    client.attaches++;
    link.onEnd(() => {
      this.attachments.delete(attachment);
      client.attaches--;
    });
    return attachment;
  }

  async #greet(attachment: Attachment, { frame, resumed }: Opening): Promise<void> {
    const { link, lanes } = attachment;
    const first = resumed?.contexts.length ? { ctx: resumed.contexts } : frame;
    const { cmd, ctx } = first ? this.#read(attachment, first) : { cmd: [], ctx: [] };
    link.onEnd(() => this.#detach(attachment));
    await this.service.attach(attachment);
    if (link.ended) return;

    const pending: unknown[] = announceContexts(this.service, attachment, ctx);
    const early = cmd.filter(({ protocol }) => lanes.get(protocol)?.ephemeral);
    const late = cmd.filter(({ protocol }) => !lanes.get(protocol)?.ephemeral);
    const earlyRefusal = this.#dispatcher.submit(attachment, early, pending);
    await Promise.all(pending);
    attachment.greet();
    if (link.ended) return;
    const refusal = earlyRefusal ?? this.#dispatcher.submit(attachment, late);
    if (refusal) this.refuse(attachment, refusal);
    else if (late.length > 0) this.#schedule();
  }

  #detach(attachment: Attachment): void {
    try {
      this.service.detach?.(attachment);
    } catch (error) {
      this.settings.onError(error);
    }
  }

  #read(attachment: Attachment, source: Record<string, unknown>): Required<Frame> {
    const frame = readFrame(source, attachment.selection.protocols[0]?.name as string);
    checkLanes(attachment, frame.cmd);
    installContexts(this.service, attachment, frame.ctx);
    return frame;
  }
}
