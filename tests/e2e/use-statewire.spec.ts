import { join } from "node:path";
import { resource } from "@assistant-ui/tap";
import { expect, test } from "@playwright/test";
import { useStatewireCommands, useStatewireState } from "../../lib/exports/host.ts";
import { serve, statewireHost } from "../../lib/exports/node.ts";
import { ROOT } from "../support/process.ts";
import { plainBrowser, servePage } from "../support/web-page.ts";

const Room = resource(function useRoom(log) {
  const [state] = useStatewireState(() => ({ count: 0 }));
  const commands = useStatewireCommands({ increment: () => (log.count = ++state.count) });
  return { state, commands, attaching: () => void log.attaches++, detached: () => void log.attaches-- };
});

test("useStatewire keeps one attach and its outbox through strict mode, a new address, a reload and an unmount", async () => {
  const logs = { a: { count: 0, attaches: 0 }, b: { count: 0, attaches: 0 } };
  const hosts = { a: statewireHost({ transport: Room(logs.a) }), b: statewireHost({ transport: Room(logs.b) }) };
  const hostOf = ({ url }) => hosts[new URL(url).pathname.split("/")[1]];
  const server = await serve({ upgrade: (request) => hostOf(request).upgrade(request) });
  const site = await servePage(join(ROOT, "tests/e2e/pages/counter.tsx"), "development");
  const browser = await plainBrowser();
  try {
    const page = await browser.newPage();
    const errors = [];
    page.on("pageerror", (error) => errors.push(error));
    page.on("console", (line) => line.type() === "error" && errors.push(line.text()));
    const click = (name) => page.getByRole("button", { name }).click();
    const shows = (text) => expect(page.getByRole("status")).toHaveText(text);
    const attaches = () => expect.poll(() => [logs.a.attaches, logs.b.attaches]);

    await page.goto(`${site.url}?host=${server.url}`);
    await shows("connected 0");
    await click("Add");
    await shows("connected 1");
    await click("Hold");
    await shows("connected 2 held");
    await attaches().toEqual([1, 0]);

    await page.getByLabel("Room").fill("b");
    await shows("connected 0");
    await click("Add");
    await shows("connected 1");
    await attaches().toEqual([0, 1]);

    await page.reload();
    await shows("connected 2 held");
    await click("Release");
    await shows("connected 2");
    await page.getByLabel("Room").fill("");
    await attaches().toEqual([0, 0]);
    expect([logs.a.count, logs.b.count, errors]).toEqual([2, 1, []]);
  } finally {
    await browser.close();
    await Promise.all([hosts.a.close(), hosts.b.close()]);
    await server.close();
    site.close();
  }
});
