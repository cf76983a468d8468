import type { JobOutput } from "../model/work.ts";

/** A stretch of a job's output. Offsets count bytes over the job's whole life. */
export type JobOutputPage = {
  readonly offsetBytes: number;
  readonly totalBytes: number;
  /** What lies before this was pruned. */
  readonly retainedStartBytes: number;
  readonly bytes: Uint8Array;
};

/** Reads the `data` of an `evener/jobs/output` result. Throws a `TypeError` if it is not a page. */
export function parseJobOutputPage(page: unknown): JobOutputPage {
  const fields: Record<string, unknown> = Object(page);
  const count = (name: string) => {
    const value = fields[name] ?? 0;
    if (typeof value === "number" && Number.isSafeInteger(value) && value >= 0) return value;
    throw new TypeError(`A job output page has a bad ${name}`);
  };
  const { encoding, data = "" } = fields;
  if (typeof data !== "string" || (encoding !== "utf8" && encoding !== "base64")) {
    throw new TypeError("Not a job output page");
  }
  const bytes = encoding === "base64" ? Uint8Array.fromBase64(data) : new TextEncoder().encode(data);
  if (bytes.length !== count("bytesReturned")) throw new TypeError("A job output page is not as long as it says");
  return {
    offsetBytes: count("offsetBytes"),
    totalBytes: count("totalBytes"),
    retainedStartBytes: count("retainedStartBytes"),
    bytes,
  };
}

/** Decodes adjacent pages, oldest first, as one text: a character may straddle two of them. */
export function joinJobOutput(pages: readonly JobOutputPage[]): JobOutput {
  const start = pages[0]?.offsetBytes ?? 0;
  const joined = new Uint8Array(pages.reduce((length, { bytes }) => length + bytes.length, 0));
  let length = 0;
  for (const { offsetBytes, bytes } of pages) {
    if (offsetBytes !== start + length) throw new RangeError("Job output pages are not adjacent");
    joined.set(bytes, length);
    length += bytes.length;
  }
  const text = new TextDecoder().decode(joined);
  if (start === 0) return { text, earlier: "none" };
  // The first page may begin inside a character.
  const whole = text.replace(/^\uFFFD{1,3}/, "");
  return { text: whole, earlier: start > (pages[0]?.retainedStartBytes ?? 0) ? "more" : "pruned" };
}
