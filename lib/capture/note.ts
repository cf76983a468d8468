import type { Captured } from "../model/attachment.ts";

const NAME_CHARS = 60;

/** A chip of Markdown. Its name is one short line, whatever the page called the thing. */
export function note(name: string, markdown: string): Captured {
  return {
    name: name
      .trim()
      .slice(0, 4 * NAME_CHARS)
      .replace(/\s+/g, " ")
      .slice(0, NAME_CHARS)
      .toWellFormed(),
    blob: new Blob([markdown], { type: "text/markdown" }),
  };
}

export const lines = (...parts: (string | undefined)[]): string => parts.filter(Boolean).join("\n");
