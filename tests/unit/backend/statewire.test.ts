import { expect, test } from "vitest";
import { describeBackend, openBackend, probe } from "../../support/backend-contract.ts";
import { startNodeHost } from "../../support/node-host.ts";
import { freePort } from "../../support/process.ts";

describeBackend("our Node host", startNodeHost, (peers) => {
  test("tells a server of another kind from none", async () => {
    await expect(probe(peers.model.url, "")).rejects.toMatchObject({ problem: { code: "wrong-server" } });
    const nowhere = `http://127.0.0.1:${await freePort()}`;
    await expect(probe(nowhere, "")).rejects.toMatchObject({ problem: { code: "unreachable" } });
  });

  test("sets a new thread up before its first message runs", async () => {
    const thread = await openBackend(peers.host);
    const next = peers.model.next();
    await Promise.all([
      thread.offer("thread/create", { model: "other-model", system: "Be brief." }),
      thread.send("hi"),
    ]);
    const turn = await next;
    turn.text("Hi").finish();
    expect(turn.body).toMatchObject({ model: "other-model", messages: [{ role: "system", content: "Be brief." }, {}] });
  });

  test("settles a message that the host took just before it was killed", async () => {
    const thread = await openBackend(peers.host);
    await thread.rests();
    thread.deaf = true;
    const next = peers.model.next();
    await thread.send("before the crash");
    await next;
    await peers.host.stop("SIGKILL");
    await peers.host.start();
    thread.deaf = false;
    thread.link.reconnect();
    await expect.poll(() => thread.outbox.entries).toEqual([]);
    expect(thread.asked()).toEqual(["before the crash"]);
    expect(peers.model.prompts().filter((prompt) => prompt === "before the crash")).toHaveLength(1);
  });
});
