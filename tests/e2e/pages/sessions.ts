/** A tab that uses the library, for `shared-sessions.spec.ts`. */
import {
  LocalStorageSession,
  localStorageSessionBackend,
  localStorageSessionNamespace,
} from "../../../lib/exports/local-storage.ts";
import { StatewireClient, StatewireWebsocket } from "../../../lib/exports/statewire.ts";
import { IndexedDbSession, indexedDbBackend, subscribeOutboxes } from "../../../lib/exports/storage.ts";

const principal = "ann";
const STORES = {
  IndexedDbSession: {
    session: (key, options) => IndexedDbSession({ principal, key, ...options }),
    shelf: () => [indexedDbBackend("statewire"), { namespace: "statewire-session:", principal }],
  },
  LocalStorageSession: {
    session: (threadId, options) => LocalStorageSession({ principal, threadId, ...options }),
    shelf: () => [localStorageSessionBackend, { namespace: localStorageSessionNamespace, principal }],
  },
};

Object.assign(window, {
  /** The first param of each settled command that this tab was told of. */
  settled: [],
  evicted: [],
  /** Stands in for a connection that loses what is sent on it. */
  muted: false,

  connect({ store, url, key = "thread", retention }) {
    class Socket extends WebSocket {
      send(data) {
        if (!window.muted) super.send(data);
      }
    }
    const onEvict = ({ key }) => window.evicted.push(key);
    window.client = new StatewireClient({
      transport: StatewireWebsocket({ url, webSocket: Socket }),
      storage: { session: STORES[store].session(key, { retention, onEvict }) },
      onCommandChange: ({ status, params }) => status === "settled" && window.settled.push(params[0]),
    });
  },

  watch(store) {
    subscribeOutboxes(...STORES[store].shelf(), (outboxes) => {
      window.waiting = outboxes.flatMap(({ entries }) =>
        entries.map(({ command, state }) => `${command.params} ${state}`),
      );
    });
  },
});
