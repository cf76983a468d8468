import { base64 } from "@scure/base";
import { ProblemError } from "./problem.ts";

export async function dataUrlOf(blob: Blob, mediaType = blob.type): Promise<string> {
  return `data:${mediaType};base64,${base64.encode(new Uint8Array(await blob.arrayBuffer()))}`;
}

/** Any other URL is refused, so that this can never make a request. */
export async function blobOf(url: string): Promise<Blob> {
  if (!url.startsWith("data:")) throw new ProblemError("unsupported");
  return (await fetch(url)).blob();
}
