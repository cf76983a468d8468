import { defineUnlistedScript } from "wxt/utils/define-unlisted-script";
import { hookConsole } from "../lib/capture/page/console-hook.ts";

export default defineUnlistedScript({ main: () => hookConsole() });
