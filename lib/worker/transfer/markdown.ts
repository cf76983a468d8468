import { fenced } from "../../model/fence.ts";
import type { Message, Part } from "../../model/message.ts";
import type { Transcript } from "../../model/thread.ts";

/** One line that shows as typed. */
const literal = (text: string) => text.replace(/\s+/g, " ").replace(/[\\`*_[\]<>&#|~$]/g, "\\$&");

const shown = (value: unknown) => (typeof value === "string" ? value : JSON.stringify(value, null, 2));

function blocksOf(part: Part, role: Message["role"]): string[] {
  switch (part.type) {
    case "text":
      return part.metadata?.housekeeping ? [] : [role === "user" ? quoted(part.text) : part.text];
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

/** A quotation ends whatever its text left open, such as a code block. */
const quoted = (text: string) => text.replace(/^/gm, "> ");

export function markdownOf({ title, messages }: Transcript): string {
  const blocks = messages.flatMap(({ role, parts }) => {
    const own = parts.flatMap((part) => blocksOf(part, role));
    return own.length > 0 ? [role === "user" ? "## You" : "## Assistant", ...own] : [];
  });
  return `${[...(title ? [`# ${literal(title)}`] : []), ...blocks].join("\n\n")}\n`;
}
