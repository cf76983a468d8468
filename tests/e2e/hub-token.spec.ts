import { once } from "node:events";
import { createServer } from "node:http";
import { expect, test } from "../support/hub-extension.ts";
import { listen } from "../support/process.ts";

test("a wrong token is named as the cause", async ({ sidewire, hub }) => {
  const page = await sidewire.tab("options.html");
  await page.getByRole("button", { name: "Add connection" }).click();
  await page.getByLabel("Kind").selectOption({ label: "Evener hub" });
  await page.getByLabel("Address").fill(`${hub.url}/auth?token=wrong`);
  await page.getByRole("button", { name: "Save" }).click();
  await expect(page.getByRole("alert")).toContainText("refused the token");
});

test("after a rotation the panel asks for the token, and the outbox survives", async ({ sidewire, hub, panel }) => {
  await panel.send("first");
  await expect(panel.replies).toHaveCount(1);
  hub.rotate("the-new-token");
  await panel.send("second");
  await expect(panel.page.getByText("refused the token").first()).toBeVisible();
  await expect(panel.outbox).toHaveCount(1);

  const options = await sidewire.tab("options.html");
  await options.getByRole("button", { name: /^Edit/ }).click();
  await options.getByLabel("Token").fill("the-new-token");
  await options.getByRole("button", { name: "Save" }).click();
  await options.getByRole("button", { name: /^Send/ }).click();
  await expect(panel.replies).toHaveText([/Reply to first/, /Reply to second/]);
  expect(hub.sessions[0].said).toEqual(["first", "second"]);
});

test("a web page and its service worker never get the token", async ({ sidewire, hub, panel }) => {
  const attempt = `(async () => {
    await fetch("${hub.url}/rpc", { mode: "no-cors" });
    await new Promise((resolve) => Object.assign(new WebSocket("${hub.url.replace("http", "ws")}/rpc"), { onopen: resolve, onclose: resolve }));
  })()`;
  const site = createServer(({ url }, response) => {
    response.setHeader("content-type", url === "/" ? "text/html" : "text/javascript");
    response.end(url === "/" ? "<title>Site</title>" : `oninstall = (event) => event.waitUntil(${attempt});`);
  });
  const page = await sidewire.context.newPage();
  await page.goto(`http://127.0.0.1:${await listen(site)}/`);

  // The rule lasts only as long as a handshake, so the hub keeps one waiting while the page tries.
  await panel.send("first");
  await expect(panel.replies).toHaveCount(1);
  const release = hub.holdUpgrades();
  const seen = hub.arrivals.length;
  hub.dropAll();
  await expect.poll(() => hub.arrivals.length).toBe(seen + 1);
  const rules = () => panel.page.evaluate(() => chrome.declarativeNetRequest.getSessionRules());
  expect(await rules()).toHaveLength(1);
  const tried = page.evaluate(
    `Promise.all([${attempt}, navigator.serviceWorker.register("/worker.js").then(() => navigator.serviceWorker.ready)])`,
  );
  await expect.poll(() => hub.arrivals.length).toBeGreaterThanOrEqual(seen + 3);
  release();
  await tried;

  const [own, ...theirs] = hub.arrivals.slice(seen).map(({ headers }) => [headers.authorization, headers.upgrade]);
  expect(own).toEqual([`Bearer ${hub.token}`, "websocket"]);
  expect(theirs.map(([authorization]) => authorization)).toEqual(Array(4).fill(undefined));
  await expect.poll(rules).toEqual([]);
  site.closeAllConnections();
  await once(site.close(), "close");
});

test("pairing shows the hub's own code, and connects once it is approved", async ({ sidewire, hub }) => {
  const { invitation, claims, approved } = hub.pairing;
  const page = await sidewire.tab("options.html");
  await page.getByRole("button", { name: "Pair with a hub" }).click();
  await page.getByLabel("Invitation").fill(invitation);
  await page.getByRole("button", { name: "Next" }).click();
  await page.getByRole("button", { name: "Ask to pair" }).click();
  await expect.poll(() => claims.length).toBeGreaterThan(0);
  await expect(page.getByRole("dialog")).toContainText(new RegExp(claims[0].replaceAll("-", "\\W*")));
  approved.add(claims[0]);
  await expect(page.getByRole("dialog")).toBeHidden();
  await expect((await sidewire.panelInTab()).page.getByLabel("Folder")).toBeVisible();
});
