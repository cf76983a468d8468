const LINK = /!?\[([^[\]]*)\]\([^()\s]*(?:\)|…$)/g;
const MARKS = [
  /`{3,}[\w+#-]*/,
  /`/,
  /\\[()[\]]/,
  // A pair between two words or two spaces is an operator.
  /(?<![\p{L}\p{N}])(?:\*\*|~~)(?=\S)|(?<=\S)(?:\*\*|~~)(?![\p{L}\p{N}])/u,
  /(?<=^|\s)#{2,6}(?=\s)|^#(?=\s)/,
  /\|(?:\s?:?-{2,}:?\s?\|)+/,
];
const MARK = new RegExp(MARKS.map(({ source }) => source).join("|"), "gu");

/** A snippet without Markdown's marks. It is one line, cut anywhere, so a parser would not find their pairs. */
export function plainSnippet(snippet: string): string {
  return snippet.replace(LINK, "$1").replace(MARK, "").replace(/\s+/g, " ").trim();
}
