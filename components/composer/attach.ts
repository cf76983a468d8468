import { LIMITS } from "../../lib/model/limits.ts";
import { ProblemError } from "../../lib/model/problem.ts";
import type { Draft } from "../../lib/react/worker/draft.ts";
import { attempt } from "../panel/trouble.tsx";

/** A browser types a file by its extension, which makes `.ts` a video and leaves most source code untyped. */
async function typeOf(blob: Blob): Promise<string> {
  if (/^(text\/|image\/(?!svg)|application\/pdf$)/.test(blob.type)) return blob.type;
  const binary = new Uint8Array(await blob.arrayBuffer()).includes(0);
  return binary ? blob.type : "text/plain";
}

async function readAttachment(blob: Blob, name: string): Promise<string> {
  if (blob.size > LIMITS.attachmentBytes) throw new ProblemError("attachment-too-large", name);
  const typed = blob.slice(0, blob.size, await typeOf(blob));
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result as string);
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(typed);
  });
}

export function attachFiles(draft: Draft, files: Iterable<File>): void {
  attempt(Promise.all([...files].map((file) => draft.attach("file", file.name, readAttachment(file, file.name)))));
}

export function attachPaste(draft: Draft, name: string, text: string): void {
  attempt(draft.attach("paste", name, readAttachment(new Blob([text], { type: "text/plain" }), name)));
}
