import { expect, test } from "vitest";
import { fenced, gistOf, selectionIn } from "../../../lib/model/fence.ts";

test.each(["one line", "  two\n\tlines", "```\na fence of its own\n```"])("a sent selection gives back %j", (quote) => {
  for (const source of ["A title\nhttps://example.com/a?b", "file:///notes.pdf"]) {
    expect(selectionIn(`${fenced(quote)}\n${source}`)).toEqual({ quote, source });
  }
});

test.each(["plain", "```\ncode\n```", "```\ncode\n```\nWhy does it fail?", "```\nhttps://example.com"])(
  "%j is left as it was typed",
  (text) => expect(gistOf(text)).toBe(text),
);
