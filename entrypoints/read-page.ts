import { defineUnlistedScript } from "wxt/utils/define-unlisted-script";
import { readPage } from "../lib/capture/page/read.ts";

export default defineUnlistedScript({ main: () => readPage() });
