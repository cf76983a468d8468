import { describe, expect, test, vi } from "vitest";
import { highlight } from "../../../components/markdown/highlight.ts";
import { inlineTokens } from "../../../components/markdown/syntax.ts";
import { render, shown } from "./render.tsx";

vi.mock("#i18n", () => ({ t: (key) => key }));

const formulas = (text) =>
  inlineTokens(text)
    .filter(({ type }) => type.startsWith("math"))
    .map(({ content }) => content);

describe("math", () => {
  test.each([
    ["$5 or $10, see $HOME and \\(x^2\\)", ["x^2"]],
    ["$x$, $2x + 1$ and $\\alpha_i$.", ["x", "2x + 1", "\\alpha_i"]],
    ["It costs $5 when $n > 1$", ["n > 1"]],
    ["the $n$th of $x^*$", ["n", "x^*"]],
    ["公式$E=mc^2$是", ["E=mc^2"]],
    ["so $$a_1 * b_2 * c$$ and \\[ x = \\frac{1}{2} \\]", ["a_1 * b_2 * c", " x = \\frac{1}{2} "]],
  ])("finds the formulas in %s", (text, expected) => {
    expect(formulas(text)).toEqual(expected);
  });

  test.each([
    "$5-$10, or $5/$10",
    "between $1,000 and $2,000.50",
    "5$ or 10$, US$5 and A$7",
    "from $5, or 10$.",
    "价格是$5，而不是10$。",
    "$HOME/$USER and $PATH:$HOME",
    "$a$b and $(pwd)/$(date)",
    'echo "$a" "$b"$',
    "$@ and $# and $? and $1$2",
    "echo $$ and kill $$ now",
    "rated $$ to $$$$",
    "$5 (in $)",
  ])("leaves %s as text", (text) => {
    expect(shown(text)).toBe(text);
    expect(formulas(text)).toEqual([]);
  });

  test("leaves code, escaped dollars and escaped brackets alone", () => {
    expect(formulas("`$x$` and $5 or `y$` and \\$x\\$ and \\[1\\]")).toEqual([]);
  });

  test("keeps a display formula whole though its lines look like a heading and a list", () => {
    expect(render("So\n\\[\na\n=\n- b\n\\]\nthen")).toBe(
      '<p>So</p><span class="md-display">\\[\na\n=\n- b\n\\]</span><p>then</p>',
    );
  });

  test("does not let an opener swallow the blocks after it", () => {
    expect(render("$$\n\n# Title")).toBe("<p>$$</p><h1>Title</h1>");
  });
});

describe("untrusted text", () => {
  test.each([
    "Use <input> with Vec<T>",
    "<script>alert(1)</script>",
    '<img src="x" onerror="alert(1)">',
    "<!-- a comment -->",
    "<div>\nblock\n</div>",
    "include <std::vector> and <javascript:alert(1)>",
    "see main.py, README.md and //example.com",
  ])("shows %s as typed", (text) => {
    expect(shown(text)).toBe(text);
    expect(render(text).match(/<\w+/g)).toEqual(["<p"]);
  });

  test.each([
    "javascript:alert(1)",
    "JaVa&#115;cript:x",
    "data:text/html,x",
    "file:///etc",
    "//a.test",
    "options.html",
  ])("shows only the label of a link to %s", (target) => {
    expect(render(`[label](${target})`)).not.toContain("<a");
    expect(shown(`[label](${target})`)).toBe("label");
  });

  test.each([
    ["[[1]](https://a.test/x)", "https://a.test/x"],
    ["<mailto:a@b.test>", "mailto:a@b.test"],
    ["see https://a.test/__init__.py.", "https://a.test/__init__.py"],
    ["see www.a.test/x, then", "https://www.a.test/x"],
    ["**write** to a_b@b.test", "mailto:a_b@b.test"],
    ["[a](https://b.test) and a](https://a.test/x", "https://a.test/x"],
    ["[a][b]\n\n[b]: http://a.test", "http://a.test"],
  ])("links %s", (text, href) => {
    expect(render(text)).toContain(`<a href="${href}" title="${href}" target="_blank" rel="noreferrer">`);
  });

  test("draws a remote image as a button, and an embedded one as it is", () => {
    expect(render("![a](https://a.test/x.png)")).toMatch(/^<p><button(?!.*<img)/);
    expect(render("![a](/icons/16.png)")).not.toMatch(/<img|<button/);
    expect(render("![a](data:image/png;base64,AAAA)")).toContain('<img src="data:image/png;base64,AAAA"');
  });

  test.each([
    ["quotes", `${">".repeat(20_000)} end`],
    ["lists", `${"- ".repeat(10_000)}end`],
    ["emphasis", `${"*".repeat(3000)}end${"*".repeat(3000)}`],
    ["brackets", `${"[".repeat(50_000)}end`],
    ["links", `${"[a](b".repeat(10_000)} end`],
    ["formulas", `${"\\( \\[ $a $$".repeat(5000)} end`],
    ["backticks", `${Array.from({ length: 300 }, (_, n) => `a${"`".repeat(n + 1)}`).join("")} end`],
  ])("survives endless %s and keeps the text", (_, text) => {
    expect(shown(text)).toContain("end");
    expect(() => render(text, true)).not.toThrow();
  });
});

describe("GFM", () => {
  test("does not fill short rows without end", () => {
    const text = `${"|a".repeat(500)}\n${"|-".repeat(500)}\n${"b\n".repeat(500)}`;
    expect(render(text).split("<td").length).toBeLessThan(5000);
    expect(shown(text).match(/b/g)).toHaveLength(500);
  });

  test("draws tables, tasks and struck text", () => {
    expect(render("| a | b |\n|:-:|--|\n| 1 | ~~2~~ |")).toContain(
      '<tbody><tr><td data-align="center">1</td><td><del>2</del></td></tr></tbody>',
    );
    expect(render("- [x] done\n- [ ] open").match(/<input[^>]*>\w+/g)).toEqual([
      expect.stringMatching(/checked.*done/),
      expect.not.stringContaining("checked"),
    ]);
  });

  test("gives each item and quote the direction of its own first letter", () => {
    expect(render("- 1 שלום npm\n- npm שלום\n\n> مرحبا")).toBe(
      '<ul><li dir="rtl"><p>1 שלום npm</p></li><li><p>npm שלום</p></li></ul><blockquote dir="rtl"><p>مرحبا</p></blockquote>',
    );
  });
});

describe("highlighting", () => {
  test("carries an open comment or string into the next piece", () => {
    const first = highlight("let a /* one", "js");
    expect(highlight("two */ let", "js", first.carry).spans).toEqual([
      { kind: "comment", text: "two */" },
      { kind: "", text: " " },
      { kind: "keyword", text: "let" },
    ]);
    expect(highlight("def f", "py", highlight('x = """doc', "py").carry).spans).toEqual([
      { kind: "string", text: "def f" },
    ]);
    expect(highlight("a // done", "js").carry).toBe("");
  });

  test.each(["tsx", "html", "diff", "sh", "yaml", "md", "constructor"])("never changes code in %s", (language) => {
    const code = "+ <a b='c'>{`d`}</a> # 😀\n\n\t\"open\n";
    expect(highlight(code, language).spans.reduce((all, { text }) => all + text, "")).toBe(code);
  });
});
