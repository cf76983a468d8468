/** The panel against a running hub on this computer, with a scripted model: docs/evener.md says how. */
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { call, editOf, optionOf, reply, startEvenerModel } from "../support/evener-model.ts";
import { expect, openHubPanel, test } from "../support/hub-extension.ts";
import { scratchFolder } from "../support/process.ts";

const { EVENER_RPC_URL: url = "", EVENER_HUB_TOKEN: token, EVENER_MODEL_PORT: modelPort } = process.env;

test.skip(!url || !token || !modelPort, "needs EVENER_RPC_URL, EVENER_HUB_TOKEN and EVENER_MODEL_PORT");

test("a real agent edits a file, asks, and is stopped from the panel", async ({ sidewire }, info) => {
  const model = await startEvenerModel(Number(modelPort));
  const folder = scratchFolder("evener");
  try {
    writeFileSync(join(folder, "notes.md"), "alpha\nbeta\n");
    const panel = await openHubPanel(sidewire, url.replace(/rpc$/, `auth?token=${token}`), join(folder, "typo"));
    const [edit, check, ask, answered, stopped] = Array.from({ length: 5 }, () => model.next());

    await panel.send("Fix the notes");
    await expect(panel.outbox).toHaveAttribute("data-state", "held");
    await panel.page.getByLabel("Folder").fill(folder);
    await panel.button("Release").click();
    const change = editOf("notes.md", { old_string: "beta", new_string: "gamma" });
    call((await edit).reasoning("One word is wrong."), "edit_file", { ...change, purpose: "Correct the word" });
    call(await check, "shell", { command: "echo 'no tests'; exit 3", purpose: "Run the tests" });
    const options = ["Postgres", "SQLite"].map((label) => optionOf(label, `Keep them in ${label}`));
    call(await ask, "ask_user", { questions: [{ header: "Database", question: "Where do notes go?", options }] });
    await panel.page.getByRole("radio", { name: /^SQLite/ }).check();
    await expect(panel.replies).toContainText(["Correct the word"]);
    await panel.page.screenshot({ path: info.outputPath("question.png") });
    expect(readFileSync(join(folder, "notes.md"), "utf8")).toBe("alpha\ngamma\n");

    await sidewire.killWorker();
    await panel.button("Answer").click();
    expect((await answered).prompt).toContain('→ "SQLite"');
    reply(await answered, "SQLite it is.");
    await expect(panel.replies.last()).toContainText("SQLite it is.");

    await panel.send("Now write an essay");
    (await stopped).text("It was a dark");
    await expect(panel.replies.last()).toContainText("It was a dark");
    await panel.send("Then sum it up");
    await expect(panel.page.getByRole("list", { name: "Up next" })).toContainText("Then sum it up");
    await panel.button("Stop").click();
    await panel.button("Continue").click();
    await expect(panel.replies.last()).toContainText("Done.");
    await expect(panel.questions).toHaveText([/Fix the notes/, "Database: SQLite", /essay/, /sum it up/]);
    await panel.page.screenshot({ path: info.outputPath("end.png") });
  } finally {
    await model.stop();
    rmSync(folder, { recursive: true });
  }
});
