import type { FilePart } from "./message.ts";

export type CaptureKind = "selection" | "link" | "image" | "page" | "screenshot" | "element" | "console";

/** What to read. All but the tab come from a click in the context menu. */
export type PageSource = {
  readonly tabId: number;
  readonly frameId?: number;
  /** The address of the link or image that was clicked. */
  readonly url?: string;
  /** The browser's own, flattened, copy of the selection. */
  readonly selectionText?: string;
  readonly page?: { readonly title?: string; readonly url?: string };
};

export type Captured = { readonly name: string; readonly blob: Blob };

/** A chip. Its bytes are a Blob in the worker's store, under `id`. */
export type Attachment = {
  readonly id: string;
  readonly kind: CaptureKind | "file" | "paste";
  readonly name: string;
  readonly mediaType: string;
  readonly bytes: number;
};

export type Draft = { readonly text: string; readonly attachments: readonly Attachment[] };

export const EMPTY_DRAFT: Draft = { text: "", attachments: [] };

const SCHEME = "attachment:";

/** The part that stands for a stored attachment until its sender puts the bytes in. */
export function attachmentPart({ id, name, mediaType }: Attachment): FilePart {
  return { type: "file", url: SCHEME + id, mediaType, filename: name };
}

export function attachmentIdOf(url: string): string | undefined {
  return url.startsWith(SCHEME) ? url.slice(SCHEME.length) : undefined;
}

/** The capability that a thread needs to take a file of this type. */
export function capabilityFor(mediaType: string): "images" | "text-files" | "other-files" {
  if (mediaType.startsWith("text/")) return "text-files";
  return /^image\/(png|jpeg|gif|webp)$/.test(mediaType) ? "images" : "other-files";
}
