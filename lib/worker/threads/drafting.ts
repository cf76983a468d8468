import { type Attachment, type Captured, capabilityFor } from "../../model/attachment.ts";
import { ProblemError } from "../../model/problem.ts";
import type { Thread } from "./thread.ts";

export function checkSupported(thread: Thread, mediaType: string, name: string | undefined): void {
  if (!thread.state.capabilities.includes(capabilityFor(mediaType)))
    throw new ProblemError("attachment-unsupported", name);
}

const mediaTypeOf = (blob: Blob) => blob.type.split(";")[0] || "application/octet-stream";

/** Adds a chip whatever the thread can take, for what could not be had again. */
export function keepInDraft(thread: Thread, kind: Attachment["kind"], { name, blob }: Captured, id?: string) {
  const { store, runtime } = thread.home.env;
  const attachment = { id: id ?? runtime.uuid(), kind, name, mediaType: mediaTypeOf(blob), bytes: blob.size };
  return thread.changeDraft(() => store.drafts.attach(thread.key, attachment, blob));
}

/** Adds each piece that the thread can take, and then names the first that it cannot. */
export async function addToDraft(
  thread: Thread,
  kind: Attachment["kind"],
  pieces: readonly (Captured | ProblemError)[],
): Promise<void> {
  const isKnown = thread.server && !thread.row?.imported;
  // An element is whole without its picture, so a thread that takes none has nothing to refuse.
  const textOnly = kind === "element" && isKnown && !thread.state.capabilities.includes(capabilityFor("image/png"));
  const results = await Promise.allSettled(
    (textOnly ? pieces.slice(0, 1) : pieces).map(async (piece) => {
      if (piece instanceof ProblemError) throw piece;
      if (isKnown) checkSupported(thread, mediaTypeOf(piece.blob), piece.name);
      await keepInDraft(thread, kind, piece);
    }),
  );
  for (const result of results) if (result.status === "rejected") throw result.reason;
}
