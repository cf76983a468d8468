import { defineUnlistedScript } from "wxt/utils/define-unlisted-script";
import { systemRuntime } from "../lib/io/runtime.ts";
import { webSocketDial } from "../lib/io/socket.ts";
import { servePipe } from "../lib/worker/backends/hub/pipe.ts";

/** The thread of one socket. */
export default defineUnlistedScript(() => {
  const dial = webSocketDial((url) => new WebSocket(url));
  addEventListener("message", ({ data }) => servePipe(data, dial, systemRuntime));
});
