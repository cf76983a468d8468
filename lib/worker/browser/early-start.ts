/** https://w3c.github.io/ServiceWorker/#installevent-interface, which the DOM's types lack. */
type InstallEvent = Event & {
  waitUntil(work: Promise<void>): void;
  addRoutes(rules: readonly { condition: { urlPattern: string }; source: "network" }[]): Promise<void>;
};

const PAGES = ["/sidepanel.html", "/popup.html", "/options.html"];

/**
 * Chromium starts a stopped worker as soon as a navigation matches one of its routes, which is before the page has
 * a process. The page still loads as it would without them. Firefox's background page has no such event.
 */
export function startWithPages(): void {
  addEventListener("install", (event) => {
    const install = event as InstallEvent;
    install.waitUntil(install.addRoutes(PAGES.map((urlPattern) => ({ condition: { urlPattern }, source: "network" }))));
  });
}
