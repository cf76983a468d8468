/**
 * Records a tab's console errors and failed requests. The log is in session storage, so that it outlasts reloads
 * of the page and of the worker, and not the browser.
 */
import browser, { type Runtime } from "webextension-polyfill";
import type { Captured } from "../model/attachment.ts";
import { fenced } from "../model/fence.ts";
import { ProblemError } from "../model/problem.ts";
import { Cell } from "../model/watchable.ts";
import { inject } from "./inject.ts";
import { note } from "./note.ts";
import { type ConsoleReport, MAX_LINE_CHARS, MAX_LINES, STOP_EVENT } from "./page/console-events.ts";
import { redactAddresses } from "./secrets.ts";

type Recording = { readonly site: string; lines: string[]; dropped: number };
type Recordings = Record<number, Recording>;

const SCRIPTS = [
  { js: ["/console-relay.js"], world: "ISOLATED" },
  { js: ["/console-hook.js"], world: "MAIN" },
] as const;

const tabs = new Cell<readonly number[]>([]);

const sitesOf = (recordings: Recordings) => [...new Set(Object.values(recordings).map(({ site }) => site))];

/** Only a registered script runs before a reloaded page's own. The relay stops it in the site's other tabs. */
async function register(sites: readonly string[]): Promise<void> {
  await browser.scripting.unregisterContentScripts();
  if (sites.length === 0) return;
  const common = { runAt: "document_start", persistAcrossSessions: false } as const;
  await browser.scripting.registerContentScripts(
    SCRIPTS.map(({ js, world }) => ({ ...common, matches: [...sites], id: world, js: [...js], world })),
  );
}

/** Closed tabs are forgotten here, because a listener for them would wake the worker for every tab. */
function change<Result>(apply: (recordings: Recordings) => Result): Promise<Result> {
  return navigator.locks.request("recordings", async () => {
    const { recordings = {} }: { recordings?: Recordings } = await browser.storage.session.get("recordings");
    const sites = sitesOf(recordings);
    for (const id of Object.keys(recordings).map(Number)) await browser.tabs.get(id).catch(() => delete recordings[id]);
    const result = apply(recordings);
    await browser.storage.session.set({ recordings });
    if (sitesOf(recordings).join() !== sites.join()) await register(sitesOf(recordings));
    if (Object.keys(recordings).join() !== tabs.get().join()) tabs.set(Object.keys(recordings).map(Number));
    return result;
  });
}

async function start(tabId: number): Promise<void> {
  const [site = ""] = await inject<string>({
    target: { tabId },
    func: () => `${location.protocol}//${location.hostname}/*`,
  });
  // `activeTab` does not cover a registered script, and the recording would end silently with the next reload.
  if (!(await browser.permissions.contains({ origins: [site] }))) throw new ProblemError("page-permission");
  await change((recordings) => {
    recordings[tabId] ??= { site, lines: [], dropped: 0 };
  });
  for (const { js, world } of SCRIPTS) await inject({ target: { tabId }, files: [...js], world });
}

async function stop(tabId: number): Promise<void> {
  await change((recordings) => delete recordings[tabId]);
  const func = (name: string) => document.dispatchEvent(new Event(name));
  // A tab that has left the site has no scripts of ours to stop.
  await inject({ target: { tabId }, func, args: [STOP_EVENT] }).catch(() => {});
}

/** Answers whether the tab is being recorded. A page can send anything here, and it is kept only as text. */
function receive(message: unknown, { tab }: Runtime.MessageSender): Promise<boolean> | undefined {
  const { consoleLines, dropped } = (message ?? {}) as Partial<ConsoleReport>;
  if (!Array.isArray(consoleLines) || tab?.id === undefined) return undefined;
  const { id } = tab;
  return change(({ [id]: recording }) => {
    if (!recording) return false;
    const all = [
      ...recording.lines,
      ...consoleLines.map((line) => redactAddresses(String(line).slice(0, MAX_LINE_CHARS))),
    ];
    recording.lines = all.slice(-MAX_LINES);
    recording.dropped += all.length - recording.lines.length + (Number(dropped) || 0);
    return true;
  });
}

export const recorder = {
  tabs,
  record: (tabId: number, on: boolean) => (on ? start(tabId) : stop(tabId)),
  /** To be called in the worker's first turn. */
  listen(): void {
    browser.runtime.onMessage.addListener(receive);
    void change(() => {});
  },
};

/** What has been recorded so far. The recording goes on. */
export async function recordedNote(tabId: number): Promise<Captured> {
  const recording = await change((recordings) => recordings[tabId]);
  if (!recording) throw new ProblemError("not-recording");
  const { url = recording.site } = await browser.tabs.get(tabId);
  const heading = `Console errors and failed requests of ${redactAddresses(url)}`;
  const earlier = recording.dropped > 0 ? ` (${recording.dropped} earlier ones left out)` : "";
  const log = recording.lines.length > 0 ? fenced(recording.lines.join("\n")) : "None.";
  return note(`console (${recording.lines.length})`, `${heading}${earlier}:\n\n${log}`);
}
