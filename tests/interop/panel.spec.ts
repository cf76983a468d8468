import { expect, test } from "../support/extension.ts";
import { DATES, startPythonHost } from "../support/python.ts";

for (const date of DATES) {
  test(`the side panel chats with upstream's Python host at ${date}`, async ({ sidewire }) => {
    test.setTimeout(900_000);
    const host = await startPythonHost({ date });
    try {
      await sidewire.addHost(host);
      const panel = await sidewire.openPanel();
      await panel.send("bench id=1 tokens=40 rate=200");
      await expect(panel.replies).toContainText(/Opening1x\s*go 🚀 and 日本 then.*Closing1x/s);

      await panel.send("approve");
      await panel.button("Approve").click();
      await expect(panel.replies.last()).toContainText("Closing0x");

      await panel.send("bench id=2 tokens=100000 rate=20");
      await expect(panel.replies.last()).toContainText("Opening2x");
      await panel.button("Stop").click();
      await expect(panel.button("Continue")).toBeVisible();

      await panel.send("fail");
      await expect(panel.page.getByText("the model fell over")).toBeVisible();
      await expect(panel.questions).toHaveCount(4);
      await expect(panel.outbox).toHaveCount(0);
    } finally {
      await host.dispose();
    }
  });
}
