import { expect, test } from "../../support/extension.ts";
import { startRivetExample } from "./rivet.ts";
import { startCloudflareExample } from "./workerd.ts";

for (const [name, start] of Object.entries({ "Durable Objects": startCloudflareExample, Rivet: startRivetExample })) {
  test(`the extension chats with the thread host on ${name}, and the reply outlives the panel`, async ({
    sidewire,
    model,
  }) => {
    const home = await start({ model });
    try {
      await sidewire.addHost(home);
      const panel = await sidewire.panelInTab();
      const turn = model.next();
      await panel.send("Hello");
      (await turn).text("First half");
      await expect(panel.replies).toContainText(["First half"]);

      await sidewire.closeViews();
      (await turn).text(", second half").finish();
      const reopened = await sidewire.panelInTab();
      await expect(reopened.replies).toContainText(["First half, second half"]);
      await reopened.send("Again");
      await expect(reopened.replies).toContainText(["second half", "Reply to Again"]);
      expect(model.prompts()).toEqual(["Hello", "Again"]);
    } finally {
      await home.dispose();
    }
  });
}
