export const dataUrl = (mediaType: string, bytes: Uint8Array): string => `data:${mediaType};base64,${bytes.toBase64()}`;

export const dataUrlOf = async (blob: Blob): Promise<string> =>
  dataUrl(blob.type, new Uint8Array(await blob.arrayBuffer()));

/** Any other kind of URL is refused, so that this can never make a request. */
export async function blobOf(url: string): Promise<Blob> {
  if (!url.startsWith("data:")) throw new TypeError("not a data: URL");
  return (await fetch(url)).blob();
}
