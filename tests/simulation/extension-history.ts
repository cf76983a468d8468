import { isDeepStrictEqual } from "node:util";
import { waitingMessages } from "../../lib/model/run.ts";
import { threadKey } from "../../lib/model/thread.ts";
import { PATIENCE_MS, storm } from "./faults.ts";
import { plain } from "./hosts/stored-threads.ts";
import { Observer, saidIn } from "./observer.ts";
import { User } from "./user.ts";
import { Browser } from "./world/browser.ts";
import { Violation } from "./world/world.ts";

/** The whole extension against one host: a user under faults, then calm, then every view compared with the host. */
export async function extensionHistory(world, makeHost) {
  const observer = new Observer(world);
  const host = await makeHost(world, observer);
  const browser = new Browser(world, host.drivers);
  const { disk } = browser;
  observer.watch(disk);
  disk.onCommit = (changed) => {
    host.onCommit?.(disk, changed);
    if (changed.has("entries")) observer.outboxChanged();
  };
  const user = new User({ world, browser, host, observer });
  const hasOldToken = () => disk.values("connections")[0].token !== host.connection().token;

  const options = user.open();
  const { id } = await world.finish("saving", user.saveConnection(options));
  user.close(options);
  user.keys = ["a", "b"].slice(0, world.between(1, 2)).map((name) => threadKey(id, name));

  const calm = await storm(world, {
    disk,
    steps: world.between(6, 18),
    act() {
      const [page] = user.pages;
      if (!page || !hasOldToken() || world.chance(0.6)) return user.act();
      void user.attempt(page, user.saveConnection(page, id, world.pick(["send", "send", "hold"])));
    },
    faults: {
      ...host.faults,
      "worker dies": () => browser.killWorker(),
      "browser restarts"() {
        user.closeAll();
        browser.killWorker();
        browser.wake();
      },
    },
  });

  const isUnattended = world.chance(0.6);
  if (isUnattended) user.closeAll();
  await world.run(world.spread(60_000));
  calm();
  await host.server?.start();
  // What was under way ends first, a save with an older token included.
  if (world.fired["token changes"]) await world.run(15_000);
  if (hasOldToken()) {
    const page = user.open(null);
    await world.finish("saving", user.saveConnection(page, id, "send"));
    user.close(page);
  }

  await world.run(1000);
  if (!(await world.run(PATIENCE_MS, () => observer.isDrained))) {
    throw new Violation("stuck", `the outbox did not drain: ${observer.unsettled.map(({ id }) => id)}`);
  }
  for (const key of user.keys) if (!user.pages.some((page) => page.key === key)) user.open(key);
  await finishUp(world, user, observer);

  user.closeAll();
  if (!(await world.run(PATIENCE_MS, () => browser.isAtRest))) {
    throw new Violation("restless", "with nothing to do, the worker stays awake or keeps its alarm");
  }
}

/** The user releases what is held and continues what has halted, until every view equals its host. */
async function finishUp(world, user, observer) {
  const deadline = world.elapsed + PATIENCE_MS;
  for (let waitMs = 200; ; waitMs = Math.min(2 * waitMs, 10_000)) {
    await world.run(waitMs);
    const difference = differenceIn(user.pages, observer);
    if (!difference) return;
    if (world.elapsed > deadline) throw new Violation("unequal", difference);
    const [first] = user.pages;
    for (const item of first.app.get().outbox) if (item.state === "held") void user.change(first, "release", item);
    for (const page of user.pages) {
      const { status, capabilities } = page.view;
      const { waiting = [], isRunning } = observer.hostThreadOf(page.key) ?? {};
      // A run that failed over its storage is still stored as running.
      const waits = waiting.length > 0 || isRunning;
      // A hub lets go of a steer that a stop has parked only for a new message, so the panel offers no Continue.
      if (waits && status === "stopped" && !capabilities.includes("continue") && !capabilities.includes("resume")) {
        user.send(page);
      } else if (waits && (status === "stopped" || status === "error")) void user.stopOrContinue(page);
      else if (waits && capabilities.includes("resume")) {
        void user.attempt(page, page.app.call("thread/resume", { key: page.key }));
      }
    }
  }
}

function differenceIn(pages, observer) {
  const [left] = observer.unsettled;
  if (left) return `${left.id} is still in the outbox`;
  for (const { name, key, view, app, draft } of pages) {
    const { messages = [], waiting = [], isRunning } = observer.hostThreadOf(key) ?? {};
    if (isRunning || waiting.length > 0) return `the host has not finished with ${key}`;
    if (view.loading || view.status === "running") return `${name} is still ${view.loading ? "loading" : "running"}`;
    if (view.outbox.length + app.get().outbox.length > 0) return `${name} shows an outbox that is gone`;
    if (app.get().running?.length > 0) return `${name} lists a run that is over`;
    const typed = draft.state.get().text.split("\n\n");
    const echo = [...observer.messages.values()].find(({ wasStored, typedAs }) => wasStored && typed.includes(typedAs));
    if (echo) return `${echo.id} was sent, and is still in the composer of ${name}`;
    const own = new Set(saidIn({ messages }).map(({ id }) => id));
    for (const { id, thread, isOnHost } of observer.messages.values()) {
      if (thread === key && isOnHost && !own.has(id)) return `${id} is in another thread`;
    }
    const shown = wordsOf([...view.messages, ...view.runs.flatMap(waitingMessages)].map(plain));
    const stored = wordsOf(messages).slice(view.more.before ? -shown.length : 0);
    if (!isDeepStrictEqual(shown, stored)) return `${name} shows [${shown}], and the host has [${stored}]`;
  }
  return undefined;
}

const wordsOf = (messages) =>
  messages.flatMap(({ id, role, text }) => (role === "user" ? `${id} ${text}` : text || []));
