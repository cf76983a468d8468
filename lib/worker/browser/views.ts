import browser, { type Runtime } from "webextension-polyfill";
import { problemOf } from "../../model/problem.ts";
import { APP_PORT, type Provision, type Provisioned, THREAD_PORT_PREFIX } from "../../model/view.ts";
import type { SidewireWorker } from "../worker.ts";

/** A content script has the extension's id too, but the address of the page that it runs in. */
function isOwnPage(sender: Runtime.MessageSender | undefined): boolean {
  return sender?.id === browser.runtime.id && sender.url?.startsWith(browser.runtime.getURL("/")) === true;
}

export function servePort(booting: Promise<SidewireWorker>, port: Runtime.Port): void {
  if (port.name !== APP_PORT && !port.name.startsWith(THREAD_PORT_PREFIX)) return;
  if (!isOwnPage(port.sender)) {
    port.disconnect();
    return;
  }
  let open = true;
  const socket = {
    send(text: string) {
      if (open) port.postMessage(text);
    },
    close() {
      open = false;
      port.disconnect();
    },
  };
  // Callbacks on one promise run in order, so what a view said before it closed is still heard.
  const view = booting.then((worker) => worker.connect(port.name, socket));
  port.onMessage.addListener((text) => void view.then(({ message }) => message(String(text))));
  port.onDisconnect.addListener(() => {
    open = false;
    void view.then(({ close }) => close());
  });
}

export function serveMessage(booting: Promise<SidewireWorker>, message: unknown, sender: Runtime.MessageSender) {
  const input = (message as Partial<Provision> | null)?.provision;
  if (!input || !isOwnPage(sender)) return undefined;
  return booting
    .then((worker) => worker.provision(input))
    .then(
      (): Provisioned => ({}),
      (error): Provisioned => ({ problem: problemOf(error) }),
    );
}
