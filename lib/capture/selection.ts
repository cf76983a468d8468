import type { Captured, PageSource } from "../model/attachment.ts";
import { fenced } from "../model/fence.ts";
import { ProblemError } from "../model/problem.ts";
import { inject } from "./inject.ts";
import { lines, note } from "./note.ts";
import { SECRET_FIELDS } from "./secrets.ts";

type FrameSelection = { text: string; focused: boolean; title: string; url: string };

/** Runs in the page, so it can use nothing from this module. */
function selectionInFrame(secretFields: string): FrameSelection {
  let active = document.activeElement;
  while (active?.shadowRoot?.activeElement) active = active.shadowRoot.activeElement;
  let text = getSelection()?.toString() ?? "";
  // Firefox leaves what is selected in a field out of the document's selection.
  if (active instanceof HTMLInputElement || active instanceof HTMLTextAreaElement) {
    if (active.matches(secretFields)) text = " ";
    else text = active.value.slice(active.selectionStart ?? 0, active.selectionEnd ?? 0) || text;
  }
  const focused = document.hasFocus() && !(active instanceof HTMLIFrameElement);
  return { text, focused, title: document.title, url: location.href };
}

async function readSelection({ tabId, frameId, selectionText = "", page }: PageSource) {
  const target = frameId === undefined ? { tabId, allFrames: true } : { tabId, frameIds: [frameId] };
  const frames = await inject<FrameSelection>({ target, func: selectionInFrame, args: [SECRET_FIELDS] }).catch(
    (error) => {
      if (!selectionText) throw error;
      return [];
    },
  );
  // Every frame keeps a selection of its own, and the user sees the one that has the focus.
  const selecting = frames.filter(({ text }) => text);
  const frame = selecting.find(({ focused }) => focused) ?? selecting[0];
  // The PDF viewer and frames of other sites cannot be scripted. The menu's copy has spaces for its line breaks.
  return { text: frame?.text ?? selectionText, title: page?.title ?? frame?.title, url: page?.url ?? frame?.url };
}

/** The selection as it stood, and where it came from. */
export async function captureSelection(source: PageSource): Promise<Captured> {
  const { text, title, url } = await readSelection(source);
  if (!text.trim()) throw new ProblemError("nothing-selected");
  return note(text, lines(fenced(text), title, url));
}
