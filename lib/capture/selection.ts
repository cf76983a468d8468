import browser from "webextension-polyfill";
import type { Captured, PageSource } from "../model/attachment.ts";
import { fenced } from "../model/fence.ts";
import { ProblemError } from "../model/problem.ts";

const NAME_CHARS = 60;

type FrameSelection = { text: string; focused: boolean; title: string; url: string };

/** Runs in the page, so it can use nothing from this module. */
function selectionInFrame(): FrameSelection {
  let active = document.activeElement;
  while (active?.shadowRoot?.activeElement) active = active.shadowRoot.activeElement;
  let text = getSelection()?.toString() ?? "";
  // Firefox leaves what is selected in a field out of the document's selection.
  if (active instanceof HTMLInputElement || active instanceof HTMLTextAreaElement) {
    if (active.type === "password") text = "";
    else text = active.value.slice(active.selectionStart ?? 0, active.selectionEnd ?? 0) || text;
  }
  const focused = document.hasFocus() && !(active instanceof HTMLIFrameElement);
  return { text, focused, title: document.title, url: location.href };
}

async function readSelection({ tabId, frameId, selectionText, page }: PageSource) {
  const target = frameId === undefined ? { tabId, allFrames: true } : { tabId, frameIds: [frameId] };
  try {
    const results = await browser.scripting.executeScript({ target, func: selectionInFrame, injectImmediately: true });
    const frames = results.flatMap(({ result }) => (result as FrameSelection | null) ?? []).filter(({ text }) => text);
    // Every frame keeps a selection of its own, and the user sees the one that has the focus.
    const frame = frames.find(({ focused }) => focused) ?? frames[0];
    if (frame) return { ...frame, ...page };
  } catch {
    if (!selectionText) {
      const { url } = await browser.tabs.get(tabId);
      // A tab's address is hidden until there is permission to read the tab.
      throw new ProblemError(url ? "page-restricted" : "page-permission");
    }
  }
  // The PDF viewer and frames of other sites cannot be scripted. This copy has spaces for its line breaks.
  return { text: selectionText ?? "", ...page };
}

/** The selection as it stood, and where it came from. */
export async function captureSelection(source: PageSource): Promise<Captured> {
  const { text, title, url } = await readSelection(source);
  if (!text.trim()) throw new ProblemError("nothing-selected");
  const quote = [fenced(text), title, url].filter(Boolean).join("\n");
  const name = text.trim().replace(/\s+/g, " ").slice(0, NAME_CHARS).toWellFormed();
  return { name, blob: new Blob([quote], { type: "text/markdown" }) };
}
