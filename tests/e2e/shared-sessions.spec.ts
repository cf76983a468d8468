import { join } from "node:path";
import { resource } from "@assistant-ui/tap";
import { test as base, expect } from "@playwright/test";
import { useStatewireCommands, useStatewireState } from "../../lib/exports/host.ts";
import { serve, statewireHost } from "../../lib/exports/node.ts";
import { ROOT } from "../support/process.ts";
import { plainBrowser, servePage } from "../support/web-page.ts";

const test = base.extend({
  site: [
    // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern.
    async ({}, use) => {
      const site = await servePage(join(ROOT, "tests/e2e/pages/sessions.ts"));
      await use(site);
      site.close();
    },
    { scope: "worker" },
  ],
  async world({ site }, use) {
    const ran = [];
    const Log = resource(function useLog() {
      const [state] = useStatewireState(() => ({}));
      return { state, commands: useStatewireCommands({ add: (text) => ran.push(text) }) };
    });
    const host = statewireHost({ transport: Log() });
    const server = await serve(host);
    const browser = await plainBrowser();
    const errors = [];
    browser.on("weberror", (error) => errors.push(error.error()));
    const blank = async () => {
      const page = await browser.newPage();
      await page.goto(site.url);
      return page;
    };
    const tab = async (options) => {
      const page = await blank();
      await page.evaluate((options) => connect(options), { url: server.url, ...options });
      await page.waitForFunction(() => client.connection.status === "connected");
      return page;
    };
    await use({ ran, tab, blank });
    await browser.close();
    await host.close();
    await server.close();
    expect(errors).toEqual([]);
  },
});

const read = (page, expression) => expect.poll(() => page.evaluate(expression));
const states = () => client.outbox.entries.map(({ state }) => state);

for (const store of ["IndexedDbSession", "LocalStorageSession"]) {
  test.describe(store, () => {
    test("three tabs send at once: each command runs once, in its tab's order, and is reported once", async ({
      world,
    }) => {
      const tabs = [await world.tab({ store }), await world.tab({ store }), await world.tab({ store })];
      const texts = tabs.map((_, tab) => Array.from({ length: 40 }, (_, i) => `${tab}.${i}`));
      const send = async (texts) => {
        const results = [];
        for (const text of texts) results.push(await client.commands.add(text));
        return results;
      };
      const results = await Promise.all(tabs.map((tab, i) => tab.evaluate(send, texts[i])));
      expect(results.map((places) => places.map((place) => world.ran[place - 1]))).toEqual(texts);
      expect(world.ran).toHaveLength(120);
      const settled = async () =>
        (await Promise.all(tabs.map((tab) => tab.evaluate(() => window.settled)))).flat().sort();
      await expect.poll(settled).toEqual(texts.flat().sort());
    });

    test("what one tab holds, another sees and releases, and a page with no client lists it", async ({ world }) => {
      const [first, second, list] = [await world.tab({ store }), await world.tab({ store }), await world.blank()];
      await list.evaluate((store) => watch(store), store);
      const outcome = first.evaluate(() => client.invoke("default", "add", ["held"], { hold: true }));
      await read(second, states).toEqual(["held"]);
      await read(list, () => window.waiting).toEqual(["held held"]);
      expect(await second.evaluate(() => client.outbox.release(client.outbox.entries[0].id))).toBe(1);
      expect([await outcome, world.ran]).toEqual([1, ["held"]]);
      await read(list, () => window.waiting).toEqual([]);
    });

    test("a tab takes over what a crashed one had stamped and never got out", async ({ world }) => {
      const [doomed, heir] = [await world.tab({ store }), await world.tab({ store })];
      await doomed.evaluate(() => {
        window.muted = true;
        for (const text of ["a", "b"]) void client.commands.add(text);
      });
      await read(heir, states).toEqual(["sending", "sending"]);
      expect(world.ran).toEqual([]);
      const cdp = await doomed.context().newCDPSession(doomed);
      cdp.send("Page.crash").catch(() => {});
      await heir.evaluate(() => client.commands.add("c"));
      expect(world.ran).toEqual(["a", "b", "c"]);
      await read(heir, states).toEqual([]);
    });

    test("retention spares a session that another tab has open", async ({ world }) => {
      await world.tab({ store, key: "open" });
      await (await world.tab({ store, key: "closed" })).close();
      const sweeper = await world.tab({ store, key: "sweeper", retention: { maxAgeMs: 1 } });
      await sweeper.evaluate(() => client.commands.add("after the sweep"));
      await read(sweeper, () => window.evicted).toEqual(["closed"]);
    });
  });
}
