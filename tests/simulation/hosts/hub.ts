import { createHubDriver } from "../../../lib/appwire/driver/driver.ts";
import { messageIdOf } from "../../../lib/appwire/mutation-id.ts";
import { FakeHub, FOLDER } from "../../support/fake-hub/hub.ts";
import { Peer } from "../../support/fake-hub/peer.ts";
import { textOfInput } from "../../support/fake-hub/session.ts";
import { pauseMs } from "./agent.ts";
import { Server } from "./server.ts";

/** `drains` has, by mutation id, the queued messages that a Continue joined into one. */
function threadOf({ ref, data: { items, running, steering, queue, live } }, drains) {
  const said = (mutationId, text) => ({
    id: messageIdOf(mutationId),
    role: "user",
    text,
    joins: drains.get(mutationId),
  });
  const waiting = [...(running?.opening ? [running.opening] : []), ...steering, ...queue];
  return {
    id: ref,
    messages: items.flatMap(({ type, text, clientMutationId }) => {
      if (clientMutationId) return said(clientMutationId, text);
      return type === "agentMessage" ? { role: "assistant", text } : [];
    }),
    waiting: waiting.map(({ clientMutationId, input }) => said(clientMutationId, textOfInput(input))),
    isRunning: live && running !== undefined,
  };
}

/** The fake Evener hub. Its daemons outlive it. */
export async function evenerHub(world, observer) {
  const drains = new Map();
  const threads = () => hub.sessions.map((session) => threadOf(session, drains));
  let isLooking = false;
  // The hub saves in the middle of a change too.
  const look = () => {
    if (isLooking) return;
    isLooking = true;
    queueMicrotask(() => {
      isLooking = false;
      observer.hostHas(threads());
    });
  };
  const hub = new FakeHub(world, { persist: look });
  hub.readDelayMs = () => (world.strikes("slow read") ? world.spread(2000) : 0);
  hub.respond = async (turn) => {
    await turn.wait(pauseMs(world));
    const stream = turn.stream().write("Very ");
    await turn.wait(pauseMs(world));
    stream.write("well.").end();
    turn.finish();
  };
  const noteDrain = ({ ref, clientMutationId }) => {
    const session = hub.session(ref);
    if (clientMutationId in session.data.journal) return;
    const { waiting } = threadOf(session, drains);
    drains.set(clientMutationId, waiting.slice(waiting.length - session.data.queue.length));
  };
  const server = new Server(world, (process) => {
    process.onDeath(() => hub.dropAll());
    return (_url, socket, token) => {
      const peer = token === server.token && new Peer(hub, socket);
      const message = (text) => {
        if (text.includes("turn/drainAsSteer")) noteDrain(JSON.parse(text).params);
        peer.receive(text);
      };
      return peer && { message, close: () => peer.close() };
    };
  });
  await server.start();
  const status = (_url, { headers }) => ({ status: headers.authorization === `Bearer ${server.token}` ? 426 : 401 });

  return {
    server,
    setup: { folder: FOLDER },
    connection: () => ({ kind: "evener", name: "Hub", address: "localhost:3", token: server.token, watch: false }),
    drivers: (worker) => ({
      evener: createHubDriver({
        runtime: worker.runtime,
        dial: ({ token }) => server.dial(worker, token),
        fetch: server.fetch(worker, status),
      }),
    }),
    faults: {
      "hub restarts": () => server.crash(),
      "daemon dies"() {
        observer.mayHold("resume-needed", "outcome-unknown");
        const session = world.pick(hub.sessions);
        if (!session) return;
        observer.hostHides(threadOf(session, drains).waiting);
        session.kill({ announced: world.chance(0.5) });
        look();
      },
      "session is cleared"() {
        const session = hub.sessions.find(({ isBusy, data }) => data.live && !isBusy && data.queue.length === 0);
        session?.clear();
        observer.mayHold("session-cleared");
        observer.hostForgot(threads());
      },
      "token changes": () => server.rotateToken(),
    },
  };
}
