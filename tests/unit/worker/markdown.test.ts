import { expect, test } from "vitest";
import { markdownOf } from "../../../lib/worker/transfer/markdown.ts";
import { message } from "../../support/store.ts";

test.each([
  ["Use <input> with `Vec<T>` if a < b", "Use \\<input> with `Vec<T>` if a < b"],
  ["![pixel](http://site.test/p.png)", "\\![pixel](http://site.test/p.png)"],
  ["\\<b> \\\\<b>", "\\<b> \\\\\\<b>"],
  ["```html\n<b>\n```\n<b>", "```html\n<b>\n```\n\\<b>"],
  ["````\n```\n<b>", "````\n```\n<b>\n````"],
])("an exported reply %j stays text", (reply, exported) => {
  const messages = [message(1, reply, { role: "assistant" })];
  expect(markdownOf({ title: "<a>\n# b", messages })).toBe(`# \\<a\\> \\# b\n\n## Assistant\n\n${exported}\n`);
});
