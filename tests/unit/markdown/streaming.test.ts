import * as fc from "fast-check";
import { describe, expect, test, vi } from "vitest";
import { parseBlocks } from "../../../components/markdown/block.ts";
import { MarkdownDocument } from "../../../components/markdown/document.ts";
import * as syntax from "../../../components/markdown/syntax.ts";
import { htmlOf, render, shown } from "./render.tsx";

vi.mock("#i18n", () => ({ t: (key) => key }));
vi.mock("../../../components/markdown/syntax.ts", { spy: true });

const lines = (count, line) => Array.from({ length: count }, (_, index) => line(index)).join("");
const inside = (first, rest, text) => `${first + text.trimEnd().replaceAll("\n", `\n${rest}`)}\n`;

const LONG = {
  prose: (n) => lines(n / 4, (i) => `## Part ${i}\n\nSome **bold** words and a [link][late], then more words.\n\n`),
  code: (n) => `\`\`\`js\n${lines(n, (i) => (i % 7 ? `  const value${i} = ${i};\n` : "\n"))}\`\`\`\n`,
  list: (n) => lines(n, (i) => `${i + 3}. item *${i}* of many\n${i % 50 ? "" : "\n"}`),
  table: (n) => `| a | b |\n|--|-:|\n${lines(n, (i) => `| row ${i} | \`${i}\` |\n`)}`,
  paragraph: (n) => `${lines(n, (i) => `line number ${i} goes on\n`)}`,
  line: (n) => `${lines(n, (i) => `word number ${i} goes on, `)}end\n`,
  "nested list": (n) => `- top\n${inside("  ", "  ", LONG.list(n).replace("3.", "1."))}`,
  "code in an item": (n) => inside("1. ", "   ", `step\n${LONG.code(n)}after`),
  "quoted prose": (n) => inside("> ", "> ", LONG.prose(n)),
  "table in a quoted item": (n) => inside("> - ", ">   ", LONG.table(n)),
};

const SHORT = [
  "plain words\n",
  "\n",
  "Title\n===\n",
  "---\n",
  "- tight\n- list\n",
  "\n- loose\n\n  more\n",
  "1. one\n   - inner\n",
  "> quote\nlazy\n",
  "    indented\n",
  "~~~\nfence\n~~~\n",
  "```\n",
  "| h | i |\n|---|---|\n| 1 | 2 |\n",
  "see [late] and [early][]\n",
  "\n[late]: https://a.test/late\n\n",
  "\n[early]: https://a.test/early 'title'\n\n",
  "\n$$\na\n=\nb\n$$\n",
  "**open and `code\n",
  "windows\r\n\r\n",
  "שלום 😀\n",
];

const long = fc.tuple(fc.constantFrom(...Object.values(LONG)), fc.integer({ min: 50, max: 700 }));
const reply = fc
  .array(
    fc.oneof(
      { weight: 25, arbitrary: fc.constantFrom(...SHORT) },
      { weight: 1, arbitrary: long.map(([make, n]) => `\n${make(n)}\n`) },
    ),
    { maxLength: 300, size: "max" },
  )
  .map((parts) => parts.join("").slice(0, 40_000));

/** A tree with its pieces joined, as one parse of the whole text gives it. */
function joined({ type, info, text, pieces }) {
  const children = pieces.flat();
  if (type === "fence") return { type, info, text: children.map((child) => child.text).join("\n") };
  if (type === "paragraph")
    return { type, words: children.flatMap((child) => child.text.split(/\s+/).filter(Boolean)) };
  return { type, info, text, children: children.map(joined) };
}

test("a streamed reply ends exactly as the same text renders whole", () => {
  const chunkSizes = fc.array(fc.integer({ min: 1, max: 1500 }), { minLength: 3 });
  fc.assert(
    fc.property(reply, chunkSizes, (text, sizes) => {
      const document = new MarkdownDocument();
      for (let end = 0, turn = 0; end < text.length; end += sizes[turn++ % sizes.length] + 40) {
        document.read(text.slice(0, end), true);
      }
      expect(htmlOf(document.read(text))).toBe(htmlOf(new MarkdownDocument().read(text)));
    }),
    { seed: 6, numRuns: 15, endOnFailure: true },
  );
});

test("cutting a text into stretches does not change what it means", () => {
  fc.assert(
    fc.property(reply, (text) => {
      const [cut, whole] = [new MarkdownDocument().read(text), parseBlocks("\n", text)];
      expect(joined(cut.root)).toEqual(joined(whole.root));
      expect({ ...cut.references }).toEqual({ ...whole.references });
    }),
    { seed: 8, numRuns: 60, endOnFailure: true },
  );
});

test("a text that is replaced leaves nothing behind", () => {
  const document = new MarkdownDocument();
  document.read(`[late]: https://a.test\n\n${LONG.prose(400)}`, true);
  expect(htmlOf(document.read("[late]"))).toBe('<p dir="auto">[late]</p>');
});

test.each(Object.keys(LONG))("an append to a long %s parses only its end", (shape) => {
  const text = LONG[shape](5000);
  const document = new MarkdownDocument();
  expect(joined(document.read(text).root)).toEqual(joined(parseBlocks("\n", text).root));

  const { blockTokens } = vi.mocked(syntax);
  blockTokens.mockClear();
  document.read(`${text}more`, true);
  expect(Math.max(...blockTokens.mock.calls.map(([source]) => source.length))).toBeLessThan(8500);
});

describe("on the way", () => {
  test.each([
    ["some **bo", "<p>some <strong>bo</strong></p>"],
    ["some **bold*", "<p>some <strong>bold</strong></p>"],
    ["**a *b ", "<p><strong>a <em>b</em></strong></p>"],
    ["run `npm i", "<p>run <code>npm i</code></p>"],
    ["see [the do", "<p>see the do</p>"],
    ["see [docs](https://a.te", "<p>see docs</p>"],
    ["see ![pic](https://a.te", "<p>see</p>"],
    ["so \\(x^", "<p>so</p>"],
    ["a[0] costs $5, 2 * 3 and snake_case", "<p>a[0] costs $5, 2 * 3 and snake_case</p>"],
    ["as in a[0]", "<p>as in a[0]</p>"],
    ["Steps\n-", "<p>Steps</p>"],
    ["Sizes\n| a | b |\n|--", "<p>Sizes</p>"],
    ["42", "<p>42</p>"],
  ])("%j is drawn as it will be", (text, html) => {
    expect(render(text, true)).toBe(html);
  });

  test("no mark is ever shown, and nothing shown is taken back", () => {
    const text = [
      "# A *title*\n\nSome **bold *and* more**, ~~gone~~, `code`, ***both*** and [a **link**](https://a.test/x_(y)).",
      "1. first\n2. second\n   - inner _word_\n\n- [x] done\n\n> quoted\n\n---",
      "```js\nlet a\n```",
      "| left | right |\n|:--|--:|\n| **one** | two |\n| three | `four` |",
      "End.",
    ].join("\n\n");
    const final = shown(text);
    let before = "";
    for (let end = 0; end <= text.length; end++) {
      const now = shown(text.slice(0, end), true).trimEnd();
      expect(now, text.slice(0, end)).toBe(final.slice(0, Math.max(now.length, before.length)));
      before = now;
    }
  });
});
