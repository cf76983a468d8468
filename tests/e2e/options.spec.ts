import { execFileSync } from "node:child_process";
import { startDisplay } from "../support/display.ts";
import { expect, test } from "../support/extension.ts";
import { startFakeHub } from "../support/fake-hub/server.ts";
import { startModelServer } from "../support/model-server.ts";
import { converse, expectAccessible } from "../support/panel.ts";
import { freePort, hasProgram } from "../support/process.ts";
import { Sidewire } from "../support/sidewire.ts";

async function openOptions(sidewire) {
  const page = await sidewire.tab("options.html");
  await page.setViewportSize({ width: 320, height: 720 });
  const dialog = page.getByRole("dialog");
  return {
    page,
    dialog,
    cards: page.getByRole("listitem"),
    alert: page.getByRole("alert"),
    press: (name, within = page) => within.getByRole("button", { name }).click(),
    async fill({ Kind, ...fields }) {
      if (Kind) await page.getByLabel("Kind").selectOption({ label: Kind });
      for (const [label, value] of Object.entries(fields)) await page.getByLabel(label).fill(value);
    },
  };
}

test("a connection is added, tested, edited and removed by keyboard", async ({ sidewire, host }) => {
  const { page, dialog, cards } = await openOptions(sidewire);
  const keys = async (...names) => {
    for (const name of names) await page.keyboard.press(name);
  };
  await expect(page.getByText("Nothing is connected yet")).toBeVisible();
  await expectAccessible(page);

  await keys("Tab", "Enter", "ArrowDown");
  await expect(page.getByLabel("Kind")).toHaveValue("statewire");
  for (const text of ["Laptop", ` LOCALHOST:${host.port}/ `, host.token]) {
    await keys("Tab");
    await page.keyboard.type(text);
  }
  await expectAccessible(page);
  await keys("Enter");
  await expect(dialog).toBeHidden();
  await expect(cards).toContainText([`http://localhost:${host.port}/threads`]);
  await expect(page.getByRole("button", { name: "Add connection" })).toBeFocused();

  await keys("Tab", "Enter");
  await expect(cards).toContainText(["It works."]);
  await expectAccessible(page);

  // The host would refuse the test if the stored token were not kept.
  await keys("Tab", "Enter");
  await expect(page.getByLabel("Name")).toBeFocused();
  await page.getByLabel("Name").fill("Desk");
  await expect(page.getByLabel("Token")).toHaveValue("");
  await keys("Enter");
  await expect(cards.getByRole("heading", { level: 3 })).toHaveText("Desk");
  await expect(dialog).toBeHidden();
  expect(await page.content()).not.toContain(host.token);

  await keys("Tab", "Enter", "Tab", "Tab", "Enter");
  await expect(cards).toHaveCount(0);
});

test("a failed test names its cause and keeps what was typed", async ({ sidewire, host, model }) => {
  const { page, alert, press, fill, cards } = await openOptions(sidewire);
  await press("Add connection");
  const cases = [
    [{ Kind: "Statewire host", Address: "not an address" }, /not an address/],
    [{ Address: `127.0.0.1:${await freePort()}` }, /not reachable/],
    [{ Address: model.url }, /wrong kind of server/],
    [{ Address: host.url, Token: "wrong" }, /refused the token/],
  ];
  for (const [fields, cause] of cases) {
    await fill(fields);
    await press("Save");
    await expect(alert).toContainText(cause);
  }
  await expect(page.getByLabel("Address")).toHaveValue(host.url);
  await expectAccessible(page);
  await page.keyboard.press("Escape");
  await expect(cards).toHaveCount(0);
});

test("models are offered from the server's list", async ({ sidewire }) => {
  const model = await startModelServer({ token: "key" });
  const { page, press, fill, cards } = await openOptions(sidewire);
  await press("Add connection");
  await fill({ Kind: "OpenAI-compatible", Address: `${model.url}/chat/completions`, Token: "Bearer key" });
  await page.getByRole("textbox", { name: "Model" }).focus();
  const offered = page.getByRole("listbox").getByRole("option");
  await expect(offered).toHaveCount(2);
  await fill({ Model: "OTH" });
  await expect(offered).toHaveText(["other-model"]);
  await offered.click();
  await expect(page.getByLabel("Model")).toHaveValue("other-model");
  await expectAccessible(page);
  await press("Save");
  await expect(cards).toContainText([`${model.url} · other-model`]);
  await model.stop();
});

test("consent to an unencrypted hub is asked for each other computer", async ({ sidewire }) => {
  const { page, press, fill } = await openOptions(sidewire);
  const consent = page.getByRole("checkbox", { name: "Allow an unencrypted connection" });
  await press("Add connection");
  await fill({ Address: "http://127.0.0.1:9180/auth/secret" });
  await expect(page.getByLabel("Token")).toHaveAccessibleDescription(/has the token in it/);
  await expect(consent).toBeHidden();
  await fill({ Address: "http://one.invalid:9180" });
  await consent.check();
  await fill({ Address: "http://two.invalid:9180" });
  await expect(consent).not.toBeChecked();
  await expectAccessible(page);
});

test("a pasted invitation gives the code to compare", async ({ sidewire }) => {
  const { page, dialog, alert, press, fill } = await openOptions(sidewire);
  await press("Pair with a hub");
  await fill({ Invitation: "hello" });
  await press("Next");
  await expect(alert).toContainText("invitation");

  const [host, path] = ["hub.invalid", "/rpc"];
  const head = Buffer.from([...Buffer.from("EVI1"), 0, 0x23, 0xdc, host.length, path.length]);
  const bytes = Buffer.concat([head, Buffer.alloc(24, 7), Buffer.from(host + path)]);
  await fill({ Invitation: `EVENER-INVITE1:${bytes.toString("hex")}\n` });
  await press("Next");
  await expect(dialog).toContainText(/hub\.invalid:9180.*(?:[\da-f]{4}-){7}[\da-f]{4}/);
  await expectAccessible(page);
});

test("a hub is saved once its operator approves the code", async ({ sidewire }) => {
  const hub = await startFakeHub();
  const { dialog, cards, press, fill } = await openOptions(sidewire);
  await press("Pair with a hub");
  await fill({ Invitation: hub.pairing.invitation });
  await press("Next");
  const code = await dialog.locator(".comparison").textContent();
  await press("Ask to pair");
  await expect.poll(() => hub.pairing.claims).toContain(code);
  await expect(dialog).toContainText("Waiting for approval");
  hub.pairing.approved.add(code);
  await expect(dialog).toBeHidden();
  await expect(cards).toContainText([hub.url]);
  await hub.stop();
});

test("the first run finds the servers on this computer, and only when asked", async ({ model }) => {
  const hub = await startFakeHub();
  // Each usual port leads to a server of this test. What answers for Ollama is no Ollama.
  const ports = { 9180: new URL(hub.url).port, 1234: model.port, 11434: model.port };
  const rules = Object.entries(ports).map(([usual, port]) => `MAP *:${usual} 127.0.0.1:${port}`);
  const sidewire = await new Sidewire({ flags: [`--host-resolver-rules=${rules.join(",")}`] }).start();
  try {
    const panel = await sidewire.openPanel();
    const found = panel.page.locator(".found");
    await expect(panel.button("Look on this computer")).toBeVisible();
    expect(hub.arrivals).toEqual([]);
    await panel.button("Look on this computer").click();
    await expect(found).toHaveText([/Evener/, /LM Studio/]);
    await found.last().getByRole("button").click();
    await panel.button("Save").click();
    await converse(panel, "hello");
  } finally {
    await sidewire.dispose();
    await hub.stop();
  }
});

test("changing or removing a connection asks about its unsent messages", async ({ sidewire, host }) => {
  await sidewire.addHost(host);
  const panel = await sidewire.panelInTab();
  await host.stop();
  await panel.send("waiting");
  await expect(panel.outbox).toHaveAttribute("data-state", "queued");
  host.token = "rotated";
  await host.start();

  const { dialog, alert, cards, press, fill } = await openOptions(sidewire);
  await press("Edit");
  await fill({ Token: host.token });
  await press("Save");
  await expect(alert).toContainText("still waiting");
  await press("Hold them");
  await expect(dialog).toBeHidden();
  await expect(panel.outbox).toHaveAttribute("data-state", "held");

  await press("Remove");
  await expect(dialog).toContainText("1 message has not been sent");
  await press("Cancel");
  await expect(cards).toHaveCount(1);
  await press("Remove");
  await press("Remove", dialog);
  await expect(cards).toHaveCount(0);
});

test("another host needs the browser's permission, which Save asks for", async ({ model }) => {
  test.skip(!hasProgram("Xvfb") || !hasProgram("xdotool"), "The prompt needs Xvfb and xdotool");
  const display = await startDisplay();
  const sidewire = await new Sidewire({ display: display.name }).start();
  const type = (...keys) =>
    execFileSync("xdotool", ["key", ...keys], { env: { ...process.env, DISPLAY: display.name } });
  try {
    const { page, dialog, alert, cards, press, fill } = await openOptions(sidewire);
    /** Nothing tells when the prompt is up, so its keys are pressed until they have had their effect. */
    const answer = (keys, effect) =>
      expect(async () => {
        if (!(await page.evaluate(() => document.hasFocus()))) type(...keys);
        await effect();
      }).toPass();
    const session = await sidewire.context.newCDPSession(page);
    await session.send("Emulation.setFocusEmulationEnabled", { enabled: false });

    await press("Add connection");
    await fill({ Kind: "OpenAI-compatible", Address: `models.localhost:${model.port}` });
    await press("Save");
    await answer(["Escape"], () => expect(alert).toContainText("Permission", { timeout: 2000 }));
    await press("Save");
    await answer(["Tab", "Return"], () => expect(dialog).toBeHidden({ timeout: 2000 }));
    await expect(cards).toHaveCount(1);
    const { origins } = await page.evaluate(() => chrome.permissions.getAll());
    expect(origins.filter((origin) => !/\/(localhost|127)/.test(origin))).toEqual(["http://models.localhost/*"]);
  } finally {
    await sidewire.dispose();
    await display.stop();
  }
});

test("once there is a connection, the page leads on to the panel", async ({ sidewire, model }) => {
  const { page, press } = await openOptions(sidewire);
  await expect(page.getByRole("button", { name: "Add connection" })).toBeVisible();
  await expect(page.getByRole("button", { name: "Open panel" })).toBeHidden();
  await sidewire.addModel(model);
  await page.bringToFront();
  await press("Open panel");
  await expect
    .poll(() => page.evaluate(() => chrome.runtime.getContexts({ contextTypes: ["SIDE_PANEL"] })))
    .toHaveLength(1);
});
