import { resource } from "@assistant-ui/tap";
import { routeStatewireRequest, StatewireDurableObject, statewireHandlers } from "../../../lib/exports/cloudflare.ts";
import { useStatewireCommands, useStatewireState } from "../../../lib/exports/host.ts";

let mounts = 0;

const Counter = resource((restored) => {
  const [state] = useStatewireState(() => {
    mounts++;
    return restored ?? { count: 0 };
  });
  const commands = useStatewireCommands({
    add() {
      state.count++;
      return { auth: this.caller.auth, context: this.context };
    },
  });
  return { state, commands };
});

export class Saved extends StatewireDurableObject((restored) => Counter(restored), {
  authorize: ({ headers }) => headers.user,
}) {
  #life = crypto.randomUUID();

  async onRequest(request) {
    const { searchParams } = new URL(request.url);
    if (searchParams.has("kick")) this.statewire.reconnect(({ auth }) => auth === searchParams.get("kick"));
    if (searchParams.has("dispose")) this.statewire.dispose();
    return Response.json({ life: this.#life, mounts, stored: Object.fromEntries(await this.ctx.storage.list()) });
  }
}

export class Unsaved extends StatewireDurableObject() {
  transport() {
    return Counter(undefined);
  }
}

export class Composed {
  constructor(ctx) {
    this.handlers = statewireHandlers(ctx, (restored) => Counter(restored), { persistSnapshot: false });
    this.storage = ctx.storage;
  }

  fetch(request) {
    return this.handlers.fetch(request, async () => {
      this.handlers.finish({ reason: "gone" });
      return Response.json([...(await this.storage.list()).keys()]);
    });
  }

  webSocketMessage(socket, message) {
    this.handlers.webSocketMessage(socket, message);
  }

  webSocketClose(socket) {
    this.handlers.webSocketClose(socket);
  }
}

export default { fetch: (request, env) => routeStatewireRequest(request, env) ?? new Response(null, { status: 404 }) };
