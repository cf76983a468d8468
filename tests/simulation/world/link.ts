/** What is said on a link when something is asked to run, in any of the protocols. */
const COMMAND = /"method":"(?:run\/|turn\/|thread\/start|outbox\/|append)/;

export const SOCKET = {
  latencyMs: 40,
  before: "drop before admission",
  after: "drop after admission",
  unanswered: "lost answer",
  silent: "half-open socket",
  late: "late frame",
};

export const PORT = { latencyMs: 3, before: "port dies before a command", after: "port dies after a command" };

/** One direction of a link: it delays, and keeps the order. */
function lane(world, latencyMs) {
  let last = 0;
  return (deliver, extraMs = 0) => {
    last = Math.max(last, world.elapsed + world.spread(latencyMs) + extraMs);
    world.after(last - world.elapsed, deliver);
  };
}

/**
 * Dials from `client`, and returns its `Socket`. `accept` is called when the dial arrives, with the other end's
 * socket, and gives `{ process, message, close }` or refuses.
 */
export function openLink(client, kind, events, accept) {
  const { world } = client;
  const name = `${kind === PORT ? "port" : "sock"}${world.uuid().slice(2)}`;
  const [up, down] = [lane(world, kind.latencyMs), lane(world, kind.latencyMs)];
  let server;
  const open = { client: true, server: true };
  const carries = { up: true, down: true };

  const tell = (event, text) => {
    if (!open.client || !client.alive) return;
    open.client = event !== "close";
    world.log(name, `${client.name} <`, text ?? event);
    events[event](text);
  };
  const endServer = () => {
    if (open.server && server?.process.alive) server.close();
    open.server = false;
  };
  const hangUp = () => {
    open.server = false;
    down(() => carries.down && tell("close"));
  };
  const cut = () => {
    carries.up = carries.down = false;
    down(() => tell("close"));
    up(endServer);
  };
  const close = () => {
    open.client = false;
    up(() => carries.up && endServer());
  };
  const socket = {
    send(text) {
      if (open.server && server?.process.alive !== false) down(() => carries.down && tell("message", text));
    },
    close: hangUp,
  };

  function arrive(text, isCommand) {
    if (!carries.up || !open.server || !server?.process.alive) return;
    if (isCommand && world.strikes(kind.before)) return cut();
    server.message(text);
    if (!isCommand) return;
    if (world.strikes(kind.after)) world.after(world.spread(kind.latencyMs) - 1, cut);
    else if (world.strikes(kind.unanswered)) {
      carries.down = false;
      world.after(world.spread(60_000), cut);
    }
  }

  client.onDeath(close);
  up(() => {
    server = accept(socket);
    if (!server) return hangUp();
    server.process.onDeath(hangUp);
    down(() => carries.down && tell("open"));
  });

  return {
    close,
    send(text) {
      if (!open.client || !client.alive) return;
      world.log(name, `${client.name} >`, text);
      const isCommand = COMMAND.test(text);
      if (world.strikes(kind.silent)) carries.up = carries.down = false;
      // The client gives up on a socket whose last frame is still on its way.
      const isLate = isCommand && world.strikes(kind.late);
      if (isLate) down(() => tell("close"));
      up(() => arrive(text, isCommand), isLate ? world.spread(8000) : 0);
      if (isLate) up(endServer);
    },
  };
}
