import { Serial } from "../../../lib/io/serial.ts";
import { HostEngine } from "../../../lib/statewire/host/engine.ts";
import { DEFAULT_OFFER } from "../../../lib/statewire/wire/negotiation.ts";
import { Server } from "./server.ts";

/** A Statewire host that knows no message ids, so that only a command's number keeps it from running twice. */
export async function logHost(world, onRun) {
  const watermarks = new Map();
  const server = new Server(world, (process) => {
    const writes = new Serial();
    const store = (clientId, seq, effect) =>
      writes.run(() =>
        server.commit(process, () => {
          watermarks.set(clientId, Math.max(seq, watermarks.get(clientId) ?? 0));
          effect?.();
        }),
      );
    async function append({ caller, seq, committed }, word) {
      await store(caller.clientId, seq, () => onRun(word, seq));
      committed();
      return word;
    }
    const service = {
      protocols: [DEFAULT_OFFER],
      ledger: { load: (clientId) => watermarks.get(clientId) ?? 0, save: (clientId, _, seq) => store(clientId, seq) },
      attach: (attach) => void attach.mount({ protocol: DEFAULT_OFFER.name, main: true, value: {} }),
      commands: () => ({ append }),
    };
    const engine = new HostEngine(service, { runtime: process.runtime });
    return ({ searchParams }, socket) => engine.connect(searchParams.get("client"), socket);
  });
  await server.start();
  return {
    server,
    forget() {
      server.crash();
      watermarks.clear();
    },
  };
}
