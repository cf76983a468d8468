import { setup } from "rivetkit";
import { statewireActor } from "../../../lib/exports/rivet.ts";
import { createCounterElement } from "../../../lib/exports/testing.ts";

const counter = statewireActor({
  statewire: createCounterElement(),
  authorize({ headers }) {
    if (headers.token !== "t") throw new Response(null, { status: 401 });
  },
  vars: { note: "mine" },
  onRequest(c, request) {
    if (request.url.includes("/destroy")) c.destroy();
    return Response.json(c.vars);
  },
});

let wakes = 0;
const sleepy = statewireActor({
  statewire: createCounterElement(),
  createVars: () => ({ wake: ++wakes }),
  onRequest(c, request) {
    if (request.url.includes("/sleep")) c.sleep();
    return Response.json(c.vars);
  },
});

await setup({ use: { counter, sleepy }, noWelcome: true }).startAndWait();
console.log("The counter is up");
