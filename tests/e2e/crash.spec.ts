import { join } from "node:path";
import { expect, test } from "../support/extension.ts";
import { servePage } from "../support/web-page.ts";

test("the database outlives a browser that is killed with two writes begun", async ({ sidewire }) => {
  const site = await servePage(join(import.meta.dirname, "pages/writes.ts"));
  const open = async () => {
    const page = await sidewire.context.newPage();
    await page.goto(site.url);
    return page;
  };
  try {
    await (await open()).evaluate(() => keep("a message").then(beginTwoWrites));
    await sidewire.kill();
    await sidewire.start();
    expect(await (await open()).evaluate(() => kept())).toBe("a message");
  } finally {
    site.close();
  }
});
