import { onTestFinished } from "vitest";
import { HostDocument } from "../../../lib/statewire/host/document.ts";
import { HostEngine } from "../../../lib/statewire/host/engine.ts";
import { createSocketRecorder } from "../../../lib/statewire/testing/helpers.ts";
import { applyDocumentOps } from "../../../lib/statewire/wire/documents.ts";
import { DEFAULT_OFFER, offerHeaders } from "../../../lib/statewire/wire/negotiation.ts";
import { readPacket } from "../../../lib/statewire/wire/packet.ts";
import { drain, FakeRuntime } from "../../support/fake-runtime.ts";

export const HEADERS = offerHeaders([DEFAULT_OFFER]);

export const statement = (seq, method, ...params) => ({ seq, protocol: "default", method, params });

/** A promise that the test settles. */
export function gate() {
  const gate = {};
  gate.promise = new Promise((open, fail) => Object.assign(gate, { open, fail }));
  return gate;
}

/** A client that speaks the wire by hand, and shows what it was sent. */
export class Peer {
  socket = createSocketRecorder();

  get packets() {
    return this.socket.sent.map(readPacket);
  }
  get hello() {
    return this.packets[0]?.syn;
  }
  get fin() {
    return this.packets.at(-1)?.fin;
  }
  get closeCode() {
    return this.socket.closes[0]?.code;
  }
  get answers() {
    return this.packets.flatMap(({ cmd = [] }) => cmd);
  }
  /** The answers in short, such as `1 dur` and `1 result`. */
  get log() {
    return this.answers.map(({ seq, type = "dur" }) => `${seq} ${type}`);
  }
  get documents() {
    return [...this.packets.reduce((table, { ops = [] }) => applyDocumentOps(table, ops), new Map()).values()];
  }
  get state() {
    return this.documents.find(({ main }) => main)?.value;
  }

  async send(frame) {
    this.connection?.message(typeof frame === "string" ? frame : JSON.stringify(frame));
    await drain();
  }

  call(seq, method, ...params) {
    return this.send({ cmd: [statement(seq, method, ...params)] });
  }
}

export async function attach(host, clientId = "c", { headers, connect, ...frame } = {}) {
  const peer = new Peer();
  peer.connection = host.connect(clientId, peer.socket, connect);
  await peer.send({ headers: { ...HEADERS, ...headers }, ...frame });
  return peer;
}

/** An engine on a fake clock, serving a counter and whatever the test adds. */
export function counterHost(options = {}, { handlers, ...service } = {}) {
  const document = new HostDocument({ protocol: "default", main: true, value: { count: 0, text: "" } });
  const runtime = new FakeRuntime();
  const errors = [];
  const commands = { add: (_, by = 1) => (document.draft.count += by), ...handlers };
  const host = new HostEngine(
    { protocols: [DEFAULT_OFFER], attach: (attach) => attach.include(document), commands: () => commands, ...service },
    { runtime, onError: (error) => errors.push(error), ...options },
  );
  onTestFinished(() => void host.dispose());
  return { host, document, runtime, errors };
}

export function memoryClients() {
  const records = new Map();
  return {
    records,
    load: async (id) => records.get(id) ?? null,
    save: async (batch) => {
      for (const record of batch) records.set(record.id, JSON.parse(JSON.stringify(record)));
    },
    prune: async (before) => {
      for (const [id, { touched }] of records) if (touched < before) records.delete(id);
    },
  };
}
