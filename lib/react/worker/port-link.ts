import browser from "webextension-polyfill";
import { portTransport } from "../../statewire/transports/port.ts";
import { type OpenLink, openLink } from "./worker-link.ts";

export const openPortLink: OpenLink = (name, options) =>
  openLink(
    portTransport(() => browser.runtime.connect({ name })),
    options,
  );
