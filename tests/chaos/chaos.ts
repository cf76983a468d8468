import { setTimeout as sleep } from "node:timers/promises";
import { seededRandom } from "../support/fake-runtime.ts";
import { Sidewire } from "../support/sidewire.ts";
import { startFaultyProxy } from "./faulty-proxy.ts";
import { TARGETS } from "./targets.ts";
import { User } from "./user.ts";

/** For each message, the chance that this strikes while it is being sent. */
const CHANCES = { line: 0.04, worker: 0.025, server: 0.012, browser: 0.01 };
const MAX_STRIKE_DELAY_MS = 40;
/** The user gets no further ahead than this, so that faults meet messages in flight and not only a waiting outbox. */
const MAX_AHEAD = 15;

const textOf = (number) => `Message ${number}`;

function pickFault(random) {
  let draw = random();
  return Object.keys(CHANCES).find((fault) => {
    draw -= CHANCES[fault];
    return draw < 0;
  });
}

/** `unsure` were cut off with the browser before the composer emptied, so each may be there once or not at all. */
function judge({ threads, texts }, typed, unsure) {
  const recorded = new Set(texts);
  const expected = typed.filter((text) => !unsure.has(text) || recorded.has(text));
  const lost = expected.filter((text) => !recorded.has(text));
  const doubled = texts.filter((text, index) => texts.indexOf(text) !== index);
  const misplaced = texts.findIndex((text, index) => text !== expected[index]);
  return [
    threads !== 1 && `the server has ${threads} threads`,
    lost.length > 0 && `lost: ${lost.join(", ")}`,
    doubled.length > 0 && `doubled: ${doubled.join(", ")}`,
    misplaced >= 0 && `"${texts[misplaced]}" is where "${expected[misplaced]}" belongs`,
  ].filter(Boolean);
}

/** Sends until the composer has accepted `messages`, and returns what is wrong with the server's record. */
export async function chaos(name, { messages, seed }) {
  // The proxy draws as often as bytes happen to arrive, so it must not share the plan's numbers.
  const plan = seededRandom(seed);
  const counts = {};
  const count = (event) => {
    counts[event] = (counts[event] ?? 0) + 1;
  };
  const server = await TARGETS[name]();
  const proxy = await startFaultyProxy(server.port, seededRandom(seed + 1));
  const sidewire = new Sidewire();
  const user = new User(sidewire, count);
  const typed = [];
  const unsure = new Set();
  let restarting;

  const strikes = {
    async worker() {
      await sidewire.killWorker();
    },
    async server() {
      await restarting;
      await server.kill();
      restarting = server.start();
    },
    async browser(text) {
      const wasAccepted = await user.hasEmptyComposer();
      await sidewire.kill();
      await sidewire.start();
      const draft = await user.openPanel();
      if (wasAccepted) count("browser killed just after acceptance");
      if (draft === "") return void (wasAccepted || unsure.add(text));
      count("drafts sent after a restart");
      await user.enter(draft);
    },
  };

  try {
    await sidewire.start();
    await sidewire.addConnection(server.connection(`http://127.0.0.1:${proxy.port}`));
    await user.openPanel();
    if (server.folder) await user.panel.page.getByLabel("Folder").fill(server.folder);
    while (typed.length - unsure.size < messages) {
      const text = textOf(typed.length + 1);
      const fault = pickFault(plan);
      const delayMs = plan() * MAX_STRIKE_DELAY_MS;
      await user.waitFor("the outbox to shorten", ({ outbox }) => outbox < MAX_AHEAD);
      if (fault === "line") proxy.arm((how) => count(`bytes ${how}`));
      typed.push(text);
      await user.enter(text);
      if (fault in strikes) {
        await sleep(delayMs);
        count(`${fault} killed`);
        await strikes[fault](text);
      }
      await user.accepted();
      if (typed.length % 100 === 0) console.log(`${name}: ${typed.length} typed`);
    }
    await restarting;
    const isDone = ({ outbox, status }) => outbox === 0 && status.includes("Ready");
    await user.waitFor("the outbox to empty and the last run to end", isDone);
    await server.kill();
    const record = server.record();
    const arrived = record.texts.filter((text) => unsure.has(text)).length;
    console.log(`${name}: ${messages} accepted, ${record.texts.length} in the server's record`);
    console.log(
      `${name}: ${unsure.size} more were on their way to the outbox as the browser died, ${arrived} got there`,
    );
    return judge(record, typed, unsure);
  } catch (error) {
    return [`after ${typed.length} messages: ${error.stack}`];
  } finally {
    console.table(Object.fromEntries(Object.entries(counts).sort()));
    await restarting;
    await sidewire.dispose();
    await Promise.all([proxy.stop(), server.dispose()]);
  }
}
