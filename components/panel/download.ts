/** Saves a file. It has no type of its own, so that nothing in it can open as a page of the extension. */
export function download(name: string, content: BlobPart[]): void {
  const href = URL.createObjectURL(new Blob(content, { type: "application/octet-stream" }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  URL.revokeObjectURL(href);
}
