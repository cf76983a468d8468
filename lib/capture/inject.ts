import browser, { type Scripting } from "webextension-polyfill";
import { ProblemError } from "../model/problem.ts";

/** How Chromium and Firefox word a refusal that a permission could lift. */
const LACKS_PERMISSION = /must request permission|Missing host permission/;

/** Runs a script in a tab, and returns what each frame gave. Fails with the reason that the page cannot be read. */
export async function inject<Result>(injection: Scripting.ScriptInjection): Promise<Result[]> {
  let frames: Scripting.InjectionResult[];
  try {
    frames = await browser.scripting.executeScript({ injectImmediately: true, ...injection });
  } catch (error) {
    // A tab's address is hidden until there is some permission to see it.
    const { url = "http:" } = await browser.tabs.get(injection.target.tabId).catch(() => ({ url: "" }));
    const canBeAllowed = LACKS_PERMISSION.test(String(error)) && url.startsWith("http");
    throw new ProblemError(canBeAllowed ? "page-permission" : "page-restricted");
  }
  return frames.flatMap(({ result }) => (result === null || result === undefined ? [] : [result as Result]));
}

/** Brings a tab to the front of its window, where the user can point at it and it can be photographed. */
export async function showTab(tabId: number): Promise<number | undefined> {
  const tab = await browser.tabs.get(tabId);
  if (!tab.active) await browser.tabs.update(tabId, { active: true });
  return tab.windowId;
}
