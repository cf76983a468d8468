import { expect, test } from "../support/extension.ts";

async function newThread(sidewire, model) {
  await sidewire.addModel(model);
  const panel = await sidewire.openPanel();
  await panel.button("New thread").click();
  return panel;
}

test("a reply that the worker's death cut off is kept, and it and the queue wait for Continue", async ({
  sidewire,
  model,
}) => {
  const panel = await newThread(sidewire, model);
  const request = model.next();
  await panel.send("one");
  (await request).text("Half of it");
  await expect(panel.replies).toContainText("Half of it");
  await panel.send("two");
  const storedChunks = () =>
    sidewire.evaluate(async () => {
      const done = (request) =>
        new Promise((resolve) => request.addEventListener("success", () => resolve(request.result)));
      const [{ name }] = await indexedDB.databases();
      const database = await done(indexedDB.open(name));
      return done(database.transaction("localChunks").objectStore("localChunks").count());
    });
  await expect.poll(storedChunks).toBe(1);
  await expect(panel.outbox).toHaveCount(0);

  await sidewire.killWorker();
  await expect(panel.button("Continue")).toBeVisible();
  await expect(panel.replies).toContainText("Half of it");
  expect(model.prompts()).toEqual(["one"]);
  await panel.button("Continue").click();
  await expect(panel.replies.last()).toContainText("Reply to two");
  expect(model.prompts()).toEqual(["one", expect.stringContaining("cut off"), "two"]);
});

test("a busy model is retried visibly, and another error shows the server's words", async ({ sidewire, model }) => {
  const panel = await newThread(sidewire, model);
  const [first, second] = [model.next(), model.next()];
  await panel.send("one");
  (await first).fail(429, "Too many requests today", { "retry-after": "0" });
  await expect(panel.page.getByText("Too many requests today")).toBeVisible();
  (await second).fail(400, "Your credit has run out");
  await expect(panel.page.getByText("Your credit has run out").first()).toBeVisible();
  await panel.button("Continue").click();
  await expect(panel.replies).toContainText("Reply to one");
});

test("a model whose server has gone is not called connected", async ({ sidewire, model }) => {
  const panel = await newThread(sidewire, model);
  await model.stop();
  await panel.send("one");
  await expect(panel.status).toContainText("not reachable");
  await expect(panel.status).not.toContainText("Connected");
  await expect((await sidewire.tab("options.html")).getByRole("listitem")).toContainText("Ready");
});
