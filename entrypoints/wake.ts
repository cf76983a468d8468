import browser from "webextension-polyfill";
import { defineUnlistedScript } from "wxt/utils/define-unlisted-script";
import { APP_PORT } from "../lib/model/view.ts";

/** Runs ahead of a page's modules, so that a stopped worker starts while they load. */
export default defineUnlistedScript(() => browser.runtime.connect({ name: APP_PORT }).disconnect());
