import type { Captured, CaptureKind, PageSource } from "../model/attachment.ts";
import { ProblemError } from "../model/problem.ts";
import { captureImage } from "./image.ts";
import { inject, showTab } from "./inject.ts";
import { lines, note } from "./note.ts";
import type { PickedElement } from "./page/describe.ts";
import type { ReadPage } from "./page/read.ts";
import { pictureOf } from "./picture.ts";
import { recordedNote } from "./recorder.ts";
import { captureSelection } from "./selection.ts";

/** A problem among them is a piece that could not be had, beside others that could. */
type Pieces = readonly (Captured | ProblemError)[];

/** Runs in the page, so it can use nothing from this module. */
function linkIn(url: string | null): { title: string; url: string } {
  if (!url) return { title: document.title, url: location.href };
  return { title: [...document.links].find(({ href }) => href === url)?.textContent.trim() ?? "", url };
}

async function captureLink({ tabId, url }: PageSource): Promise<Captured> {
  const [link = { title: "", url: url ?? "" }] = await inject<ReturnType<typeof linkIn>>({
    target: { tabId },
    func: linkIn,
    args: [url ?? null],
  }).catch((error) => (url ? [] : Promise.reject(error)));
  return note(link.title || link.url, lines(link.title, link.url));
}

async function capturePage({ tabId }: PageSource): Promise<Captured> {
  const [page] = await inject<ReadPage>({ target: { tabId }, files: ["/read-page.js"] });
  // As in the PDF viewer, whose text is in a frame that no extension can read.
  if (!page?.markdown.trim()) throw new ProblemError("page-restricted");
  return note(page.title || page.url, `${lines(page.title && `# ${page.title}`, page.url)}\n\n${page.markdown}`);
}

/** Waits for the user to point. Nothing, if they cancel. */
async function captureElement({ tabId }: PageSource): Promise<Pieces> {
  await showTab(tabId);
  const [picked] = await inject<PickedElement>({ target: { tabId }, files: ["/pick-element.js"] });
  if (!picked) return [];
  const description = note(picked.selector, picked.markdown);
  try {
    return [description, { name: description.name, blob: await pictureOf(tabId, picked.area) }];
  } catch (error) {
    if (error instanceof ProblemError) return [description, error];
    throw error;
  }
}

const CAPTURES: Record<CaptureKind, (source: PageSource) => Promise<Captured | Pieces>> = {
  selection: captureSelection,
  link: captureLink,
  image: captureImage,
  page: capturePage,
  element: captureElement,
  screenshot: async ({ tabId }) => ({ name: "screenshot", blob: await pictureOf(tabId) }),
  console: ({ tabId }) => recordedNote(tabId),
};

/** Reads a tab, because the user asked. Fails with a `ProblemError` that says why it cannot be read. */
export async function capture(kind: CaptureKind, source: PageSource): Promise<Pieces> {
  return [await CAPTURES[kind](source)].flat();
}
