import { setTimeout as sleep } from "node:timers/promises";
import { expect as baseExpect } from "@playwright/test";
import { FOLDER } from "../support/fake-hub/hub.ts";
import { startFakeHub } from "../support/fake-hub/server.ts";
import { startModelServer } from "../support/model-server.ts";
import { startNodeHost } from "../support/node-host.ts";
import { Sidewire } from "../support/sidewire.ts";
import { gaugesOf } from "./gauges.ts";

const expect = baseExpect.configure({ timeout: 60_000 });

const CHUNKS_PER_SECOND = 20;
/** Enough to fill the panel's window of messages, which may grow until then. */
const WARM_UP_REPLIES = 30;
const MIN_SAMPLES = 6;
const MINUTE_MS = 60_000;
const KIB = 1024;

/** How much each gauge may rise: a constant for noise, plus so much for each character or message. */
const ALLOWED = {
  panelHeap: () => 1024 * KIB,
  // Chromium's undo history keeps two nodes of each text that was typed, up to its own limit of 1,000 steps.
  nodes: ({ sent }) => 50 + 2 * sent,
  listeners: () => 10,
  workerHeap: ({ text }) => 256 * KIB + 4 * text,
  signals: () => 10,
  stored: ({ text }) => 16 * KIB + 4 * text,
};

const SENTENCE = "The `parser` reads each **line** once, keeps what it needs, and hands the rest to the next stage. ";

/** The same shape each time, so that a full window always has the same number of nodes. */
function replyTo(prompt) {
  const text = `## ${prompt}\n\n${SENTENCE.repeat(6)}\n\n- ${SENTENCE}\n- ${SENTENCE}\n\n\`\`\`js\nconst total = items.reduce((sum, item) => sum + item.size, 0);\n\`\`\`\n\n${SENTENCE.repeat(6)}\n\nEnd of ${prompt}.`;
  return text.match(/.{1,10}/gs);
}

const paceOf = (prompt) => (prompt.startsWith("warm-up") ? Number.POSITIVE_INFINITY : CHUNKS_PER_SECOND);

async function startServers() {
  const model = await startModelServer();
  model.respond = async (turn) => {
    model.turns.length = 0;
    const pauseMs = 1000 / paceOf(turn.prompt);
    for (const chunk of replyTo(turn.prompt)) {
      turn.text(chunk);
      if (pauseMs > 0) await sleep(pauseMs);
    }
    turn.finish();
  };
  const hub = await startFakeHub();
  hub.respond = async (turn) => {
    await turn.say(replyTo(turn.prompt), { perSecond: paceOf(turn.prompt) });
    turn.finish();
  };
  return { model, hub, host: await startNodeHost({ model }) };
}

/** Returns the characters sent and received. */
async function exchange(panel, prompt) {
  await panel.send(prompt);
  await expect(panel.replies.last()).toContainText(`End of ${prompt}.`);
  await expect(panel.status).toContainText("Ready");
  return prompt.length + replyTo(prompt).join("").length;
}

const row = (cells) => console.log(cells.map((cell) => String(cell).padStart(12)).join(""));

/** Streams replies into the open thread for `durationMs`, and returns samples taken between them. */
async function stretch(panel, read, durationMs) {
  for (let count = 1; count <= WARM_UP_REPLIES; count++) await exchange(panel, `warm-up ${count}`);
  const everyMs = Math.min(MINUTE_MS, durationMs / MIN_SAMPLES);
  const start = Date.now();
  const samples = [];
  let text = 0;
  row(["seconds", "text", ...Object.keys(ALLOWED)]);
  for (let count = 1; samples.length < Math.round(durationMs / everyMs); count++) {
    text += await exchange(panel, `question ${count}`);
    if (Date.now() - start < (samples.length + 1) * everyMs) continue;
    const sample = { text, sent: count, ...(await read()) };
    samples.push(sample);
    row([Math.round((Date.now() - start) / 1000), text, ...Object.keys(ALLOWED).map((gauge) => sample[gauge])]);
  }
  const [first, last] = [samples[0].stores, samples.at(-1).stores];
  const grown = Object.keys(last).filter((store) => last[store] > first[store]);
  console.log(`Stores that grew: ${grown.map((store) => `${store} +${last[store] - first[store]}`).join(", ")}`);
  return samples;
}

/**
 * Compares the middle third with the last, each by its lowest reading, since noise only ever adds. In the first
 * third the engine is still compiling.
 */
function leaks(samples) {
  const third = Math.floor(samples.length / 3);
  const lowest = (some, gauge) => Math.min(...some.map((sample) => sample[gauge]));
  const rise = (gauge) => lowest(samples.slice(-third), gauge) - lowest(samples.slice(third, 2 * third), gauge);
  return Object.entries(ALLOWED).flatMap(([gauge, allowance]) => {
    const allowed = allowance({ text: rise("text"), sent: rise("sent") });
    return rise(gauge) > allowed ? [`${gauge} rose by ${rise(gauge)}, past the ${allowed} allowed`] : [];
  });
}

/** One browser and one open panel, with a third of the time in one thread of each kind. Returns what grew. */
export async function soak(minutes) {
  const { model, hub, host } = await startServers();
  const sidewire = new Sidewire();
  try {
    await sidewire.start();
    await sidewire.addHost(host);
    await sidewire.addModel(model);
    await sidewire.addConnection({ kind: "Evener hub", address: hub.authUrl });
    const panel = await sidewire.openPanel();
    const read = await gaugesOf(sidewire, panel);
    const kinds = ["Statewire host", "OpenAI-compatible", "Evener hub"];
    const faults = [];
    for (const kind of kinds) {
      console.log(`\n${kind}`);
      await panel.button("New thread").click();
      await panel.page.getByLabel("Connection", { exact: true }).selectOption({ label: kind });
      await expect(panel.status).toContainText(kind);
      if (kind === "Evener hub") await panel.page.getByLabel("Folder").fill(FOLDER);
      const samples = await stretch(panel, read, (minutes * MINUTE_MS) / kinds.length);
      faults.push(...leaks(samples).map((leak) => `${kind}: ${leak}`));
    }
    return faults;
  } finally {
    await sidewire.dispose();
    await Promise.all([host.dispose(), hub.stop(), model.stop()]);
  }
}
