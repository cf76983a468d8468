/** `text` as a Markdown code block that nothing in it can close. */
export function fenced(text: string): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = "`".repeat(longest + 1);
  return `${fence}\n${text.replace(/\n$/, "")}\n${fence}`;
}

/** The parts of a selection that was sent as a message: fenced text, then its page's title and address. */
export function selectionIn(text: string): { quote: string; source: string } | undefined {
  const fence = /^`{3,}\n/.exec(text)?.[0];
  if (!fence) return undefined;
  const end = text.indexOf(`\n${fence}`);
  const source = text.slice(end + 1 + fence.length);
  if (end < 0 || !/^(.*\n)?[a-z-]+:\S+$/.test(source)) return undefined;
  return { quote: text.slice(fence.length, end), source };
}

/** What stands for a message's text in a title or a preview. */
export const gistOf = (text: string): string => selectionIn(text)?.quote ?? text;
