import { fenced } from "../../model/fence.ts";
import type { Message, Part } from "../../model/message.ts";
import type { Transcript } from "../../model/thread.ts";

/** One line that shows as typed. */
const literal = (text: string) => text.replace(/\s+/g, " ").replace(/[\\`*_[\]<>&#|~$]/g, "\\$&");

/** A code block and its closing fence, a code span, or the start of a tag or an image. */
const CODE_OR_LIVE =
  /^([ \t>]*)(`{3,}(?=[^`\n]*$)|~{3,})[\s\S]*?(?:\n[ \t>]*(\2)[`~]*[ \t]*$|(?![\s\S]))|\\.|(`+)[^\n]*?(?<!`)\4(?!`)|(<(?=[a-z/!?])|!(?=\[))/gim;

/** Markdown that loads and runs nothing, as in the panel, and leaves no code block open. */
function inert(text: string): string {
  return text.replace(CODE_OR_LIVE, (match, indent, fence, closed, _span, live) => {
    if (live) return `\\${match}`;
    return fence && !closed ? `${match}\n${indent}${fence}` : match;
  });
}

const quoted = (text: string) => inert(text).replace(/^/gm, "> ");

const shown = (value: unknown) => (typeof value === "string" ? value : JSON.stringify(value, null, 2));

function blocksOf(part: Part, role: Message["role"]): string[] {
  switch (part.type) {
    case "text":
      return part.metadata?.housekeeping ? [] : [role === "user" ? quoted(part.text) : inert(part.text)];
    case "reasoning":
      return ["**Reasoning**", quoted(part.text)];
    case "file":
      return [`**File:** ${literal(part.filename ?? part.mediaType)}`];
    case "tool":
      return [
        `**Tool:** ${literal(part.toolName)}`,
        ...[part.input, part.output].flatMap((value) => (value === undefined ? [] : fenced(shown(value)))),
      ];
  }
}

export function markdownOf({ title, messages }: Transcript): string {
  const blocks = messages.flatMap(({ role, parts }) => {
    const own = parts.flatMap((part) => blocksOf(part, role));
    return own.length > 0 ? [role === "user" ? "## You" : "## Assistant", ...own] : [];
  });
  return `${[...(title ? [`# ${literal(title)}`] : []), ...blocks].join("\n\n")}\n`;
}
