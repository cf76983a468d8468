import { defineUnlistedScript } from "wxt/utils/define-unlisted-script";
import { relayConsole } from "../lib/capture/page/console-relay.ts";

export default defineUnlistedScript({ main: () => relayConsole() });
