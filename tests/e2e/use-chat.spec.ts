import { join } from "node:path";
import { expect, test } from "@playwright/test";
import { ROOT } from "../support/process.ts";
import { plainBrowser, servePage } from "../support/web-page.ts";

test("useChat sends a picked file once and shows the reply, in React's strict mode", async () => {
  const site = await servePage(join(ROOT, "tests/e2e/pages/chat.ts"), "development");
  const browser = await plainBrowser();
  try {
    const page = await browser.newPage();
    const [requests, errors] = [[], []];
    page.on("pageerror", (error) => errors.push(error));
    page.on("console", (line) => line.type() === "error" && errors.push(line.text()));
    await page.route("**/api/chat", (route) => {
      requests.push(route.request().postDataJSON());
      const chunks = [{ type: "text-start" }, { type: "text-delta", delta: "Done" }, { type: "text-end" }];
      return route.fulfill({
        body: chunks.map((chunk) => `data: ${JSON.stringify({ id: "t", ...chunk })}\n\n`).join(""),
      });
    });
    await page.goto(site.url);
    await page.locator("input").setInputFiles({ name: "a.txt", mimeType: "text/plain", buffer: Buffer.from("a") });
    await expect(page.locator("p, output")).toHaveText(["ready", "a.txt Read this", "Done"]);
    expect(requests).toMatchObject([{ messages: [{ parts: [{ url: "data:text/plain;base64,YQ==" }, {}] }] }]);
    expect(errors).toEqual([]);
  } finally {
    await browser.close();
    site.close();
  }
});
