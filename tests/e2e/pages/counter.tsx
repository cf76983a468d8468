/** `useStatewire` under React's strict mode, for `use-statewire.spec.ts`. */
import { StrictMode, useState } from "react";
import { createRoot } from "react-dom/client";
import { StatewireWebsocket, useStatewire } from "../../../lib/exports/statewire.ts";
import { IndexedDbSession } from "../../../lib/exports/storage.ts";

function Counter({ room }) {
  const { state, commands, connection, invoke, outbox } = useStatewire({
    transport: StatewireWebsocket({ url: `${new URLSearchParams(location.search).get("host")}/${room}` }),
    storage: { session: IndexedDbSession({ principal: "ann", key: room }) },
    optimistic(draft) {
      draft.count++;
    },
  });
  const ignore = () => {};
  return (
    <>
      <output>{[connection.status, state?.count, ...outbox.entries.map((entry) => entry.state)].join(" ")}</output>
      <input type="button" value="Add" onClick={() => commands.increment().catch(ignore)} />
      <input
        type="button"
        value="Hold"
        onClick={() => invoke("default", "increment", [], { hold: true }).catch(ignore)}
      />
      <input type="button" value="Release" onClick={() => outbox.release(outbox.entries[0].id)} />
    </>
  );
}

function App() {
  const [room, setRoom] = useState("a");
  return (
    <>
      <input aria-label="Room" value={room} onChange={({ target }) => setRoom(target.value)} />
      {room && <Counter room={room} />}
    </>
  );
}

createRoot(document.body.appendChild(document.createElement("main"))).render(
  <StrictMode>
    <App />
  </StrictMode>,
);
