import type { ResourceElement } from "@assistant-ui/tap";
import type { Socket } from "../../io/socket.ts";
import { StatewireOver } from "../client/public/transports.ts";
import type { Statewire } from "../client/public/types.ts";
import { inProcessTransport } from "../transports/in-process.ts";
import { readFrame } from "../wire/frame.ts";
import { parseObject } from "../wire/json.ts";
import { DEFAULT_PROTOCOL, WS_HEARTBEAT } from "../wire/names.ts";
import { WIRE_VERSIONS } from "../wire/negotiation.ts";
import type { Answer, Packet } from "../wire/packet.ts";
import { decodeValue, encodeValue } from "../wire/value.ts";
import { settle } from "./helpers.ts";

/** One packet, as it travels. */
export type StatewireEnvelope = Omit<Packet, "ops"> & { readonly ops?: readonly unknown[] };

/** Each method resolves once the client has taken in what it sent. */
export type MockTransport<State> = {
  // biome-ignore lint/suspicious/noExplicitAny: a mock takes every command.
  readonly transport: ResourceElement<Statewire<State | undefined, any>>;
  /** What the client has sent, each command once: `commands[0]` has `seq` 1. */
  readonly commands: { method?: string; params?: unknown[]; context?: unknown }[];
  setState(state: State): Promise<void>;
  applied(seq: number): Promise<void>;
  settle(seq: number, payload?: unknown): Promise<void>;
  sendEnvelope(envelope: StatewireEnvelope): Promise<void>;
  finish(reason: string, message?: string): Promise<void>;
  readonly clientId: string;
  readonly attached: boolean;
};

/** The real client over a host that the test plays: it sends the snapshot, and answers nothing by itself. */
export function createMockTransport<State>(initialState: State): MockTransport<State> {
  const protocol = DEFAULT_PROTOCOL;
  const { version } = WIRE_VERSIONS;
  const commands: MockTransport<State>["commands"] = [];
  let state = initialState;
  let socket: Socket | undefined;
  let clientId = "";
  let context: unknown;
  let watermark = 0;

  const receive = (from: Socket, text: string) => {
    if (text === WS_HEARTBEAT) return from.send(text);
    const { headers, ...frame } = parseObject(text, "a frame");
    if (headers) {
      context = undefined;
      const syn = { version, protocols: [{ name: protocol, version, seq: watermark }] };
      from.send(JSON.stringify({ syn, ops: [{ op: "mount", protocol, main: true, ...encodeValue(state) }] }));
    }
    if (Object.keys(frame).length === 0) return;
    const { cmd, ctx } = readFrame(frame, protocol);
    for (const { value, meta } of ctx) context = decodeValue(value, meta);
    for (const { seq, method, params, meta } of cmd.filter(({ seq }) => seq > watermark)) {
      watermark = seq;
      commands.push({
        method,
        params: decodeValue(params, meta) as unknown[],
        ...(context !== undefined && { context }),
      });
    }
  };

  const connect = (id: string, opened: Socket) => {
    [clientId, socket] = [id, opened];
    const close = () => {
      if (socket === opened) socket = undefined;
    };
    return { message: (text: string) => receive(opened, text), close };
  };

  const sendEnvelope = async (envelope: StatewireEnvelope) => {
    await settle();
    if (!socket) throw new Error("statewire: no client is attached to the mock");
    socket.send(JSON.stringify(envelope));
    await settle();
  };
  const answer = (fields: Omit<Answer, "protocol">) => sendEnvelope({ cmd: [{ protocol, ...fields }] });

  return {
    transport: StatewireOver({ transport: inProcessTransport(() => ({ connect })) }),
    commands,
    sendEnvelope,
    setState(next) {
      state = next;
      return sendEnvelope({ ops: [{ op: "replace", path: [], ...encodeValue(next) }] });
    },
    applied: (seq) => answer({ seq, type: "applied" }),
    settle(seq, payload) {
      const { value, ...flags } = encodeValue(payload);
      return answer({ seq, type: "result", ...(payload !== undefined && { payload: value, ...flags }) });
    },
    finish: (reason, message) => sendEnvelope({ fin: { reason, message } }),
    get clientId() {
      return clientId;
    },
    get attached() {
      return socket !== undefined;
    },
  };
}
