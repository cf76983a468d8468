import { wrap } from "idb";
import { Outbox } from "../../lib/outbox/outbox.ts";
import { SharedSession } from "../../lib/outbox/stores/shared.ts";
import { Session } from "../../lib/statewire/client/session.ts";
import { webSocketTransport } from "../../lib/statewire/transports/websocket.ts";
import { FakeLocks } from "../support/fake-locks.ts";
import { PATIENCE_MS, storm } from "./faults.ts";
import { logHost } from "./hosts/log-host.ts";
import { Disk } from "./world/indexed-db.ts";
import { Process, Violation } from "./world/world.ts";

/** One tab's key-value backend, which hears of the other tabs' writes a moment later. */
function backendOf(tab, disk, listeners) {
  const request = disk.factory(tab).open();
  request.onupgradeneeded = () => request.result.createObjectStore("sessions");
  const opened = wrap(request);
  return {
    async getItem(key) {
      const tx = (await opened).transaction(["sessions"]);
      const [text] = await Promise.all([tx.objectStore("sessions").get(key), tx.done]);
      return text ?? null;
    },
    async setItem(key, text) {
      const tx = (await opened).transaction(["sessions"], "readwrite");
      await Promise.all([tx.objectStore("sessions").put(text, key), tx.done]);
      for (const [other, hear] of listeners)
        if (other !== tab) other.runtime.after(tab.world.spread(50), () => hear(key));
    },
    subscribe(listener) {
      listeners.set(tab, listener);
      return () => listeners.delete(tab);
    },
  };
}

/** Two tabs that share one session of the library, against a host that runs whatever its numbers let through. */
export async function sharersHistory(world) {
  const [disk, locks, listeners] = [new Disk(), new FakeLocks(), new Map()];
  const calls = new Map();
  const stored = [];
  let hasForgotten = false;

  const host = await logHost(world, (word, seq) => {
    const call = calls.get(word);
    world.log("host", "runs", word, `#${seq}`);
    if (call.ran && !call.mayRunAgain) world.fail("doubled", `${word} ran twice`);
    if (call.fate === "aborted") world.fail("disobeyed", `${word} ran after its caller was told that it would not`);
    const skipped = stored.slice(0, stored.indexOf(call)).find(({ ran, isSettled }) => !ran && !isSettled);
    if (skipped) world.fail("out of order", `${word} ran before ${skipped.word}`);
    Object.assign(call, { ran: true, mayRunAgain: false });
  });
  disk.onCommit = () => {
    const [text] = disk.values("sessions");
    world.log("disk", text);
    for (const [, word] of text.matchAll(/"params":\["(word\d+)"/g)) {
      if (!stored.includes(calls.get(word))) stored.push(calls.get(word));
    }
    for (const call of stored) {
      call.isSettled ||= !text.includes(`"params":["${call.word}"`);
      if (call.isSettled && !call.ran && !hasForgotten) world.fail("lost", `${call.word} left the record unsent`);
    }
  };

  function openTab() {
    const tab = new Process(world, `tab${world.uuid().slice(2)}`);
    const { runtime } = tab;
    const { signal } = new AbortController();
    const own = locks.client();
    tab.onDeath(own.kill);
    const options = { backend: backendOf(tab, disk, listeners), principal: "user", key: "log" };
    const storage = new SharedSession(options, runtime, { locks: own, lockName: "log" });
    void storage.mount(signal);
    const transport = webSocketTransport({ url: "ws://host", dial: host.server.dial(tab) });
    return { tab, session: new Session({ runtime, transport, outbox: new Outbox(storage, runtime) }, signal) };
  }

  const sharers = [openTab(), openTab()];
  /** A tab that has died, or stopped over its storage, is loaded again. */
  function reloaded(index) {
    if (sharers[index].session.connection.status === "stopped") sharers[index].tab.kill();
    if (!sharers[index].tab.alive) sharers[index] = openTab();
    return sharers[index];
  }

  function act() {
    const { tab, session } = reloaded(world.between(0, 1));
    const word = `word${calls.size + 1}`;
    const call = { word, tab };
    calls.set(word, call);
    world.log(tab.name, "invokes", word);
    const end = (fate, isFair) => {
      call.fate = fate;
      world.log(tab.name, word, "ends as", fate);
      if (!isFair) world.fail("misinformed", `${word} ended as ${fate}, and ${call.ran ? "ran" : "did not run"}`);
    };
    session.invoke("default", "append", [word]).then(
      (result) => end(result, result === word && call.ran),
      ({ failure: { fate } }) => end(fate, fate !== "aborted" || !call.ran),
    );
  }

  const calm = await storm(world, {
    disk,
    act,
    steps: world.between(6, 24),
    faults: {
      "sharer dies": () => world.pick(sharers).tab.kill(),
      "host restarts": () => host.server.crash(),
      "host restarts without its clients' records"() {
        hasForgotten = true;
        // Until number 1 is settled, a host with no record looks like one that nothing reached. The docs own to this.
        if (disk.values("sessions")[0]?.includes('"seq":1,'))
          for (const call of stored) call.mayRunAgain = !call.isSettled;
        host.forget();
      },
    },
  });
  calm();
  await world.run(1000);
  for (const index of sharers.keys()) reloaded(index);
  const unfinished = () =>
    stored.find(({ isSettled }) => !isSettled) ?? [...calls.values()].find(({ tab, fate }) => tab.alive && !fate);
  if (!(await world.run(PATIENCE_MS, () => !unfinished()))) {
    throw new Violation("stuck", `${unfinished().word} never ended`);
  }
  // A frame that is still on its way must do no harm either.
  await world.run(10_000);
}
