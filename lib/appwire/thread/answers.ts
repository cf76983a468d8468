/** Answers to an agent's questions are a user's message, in a form that the hub's own clients also write. */
import type { Question, QuestionAnswer } from "../../model/run.ts";

const HEADING = "[answers]";
const ESCAPES: Record<string, string> = { "\\": "\\\\", '"': '\\"', "\n": "\\n", "\t": "\\t", "\r": "\\r" };
const UNESCAPES = new Map(Object.entries(ESCAPES).map(([char, escaped]) => [escaped, char]));

/** It takes an unclosed quote too, so that no text is searched twice. */
const QUOTED = /"((?:[^"\\]|\\.)*)"?/gs;
const LINE = /^\d+\. \[(?:"((?:[^"\\]|\\.)*)"|([^\]]*))\] → (?:free text: )?(.+)$/s;

function quote(text: string): string {
  const escaped = (char: string) => ESCAPES[char] ?? `\\x${char.charCodeAt(0).toString(16).padStart(2, "0")}`;
  return `"${text.replace(/[\\"]|[^ -\uffff]/g, escaped)}"`;
}

function unescaped(text: string): string {
  const char = (escaped: string, hex?: string) =>
    hex ? String.fromCharCode(Number.parseInt(hex, 16)) : (UNESCAPES.get(escaped) ?? escaped);
  return text.replace(/\\x([\da-f]{2})|\\./g, char);
}

function resolution({ fallback }: Question, answer: QuestionAnswer | undefined): string {
  if (answer?.kind === "options" && answer.labels.length > 0) return answer.labels.map(quote).join(", ");
  if (answer?.kind === "text") return `free text: ${quote(answer.text)}`;
  if (answer?.kind === "delegate") return "you decide";
  if (answer?.kind === "fallback" && fallback) return `do your stated fallback (${quote(fallback)})`;
  return "skipped (no answer)";
}

export function formatAnswers(questions: readonly Question[], answers: readonly QuestionAnswer[]): string {
  const lines = questions.map((question, index) => {
    const { header = `Question ${index + 1}` } = question;
    const label = /[\]\r\n]/.test(header) ? JSON.stringify(header) : header;
    const note = answers[index]?.note?.trim();
    return `${index + 1}. [${label}] → ${resolution(question, answers[index])}${note ? ` — note: ${quote(note)}` : ""}`;
  });
  return [HEADING, ...lines].join("\n");
}

/** Answers as a person would write them, `Database: SQLite`. Any other text is returned as it is. */
export function readableAnswers(text: string): string {
  if (!text.startsWith(`${HEADING}\n`)) return text;
  const [, ...lines] = text.split("\n");
  const answers = lines.flatMap((line) => {
    const [, quotedHeader = "", header = unescaped(quotedHeader), answer] = LINE.exec(line) ?? [];
    return answer ? `${header}: ${answer.replace(QUOTED, (_, words) => unescaped(words))}` : [];
  });
  return answers.length === lines.length ? answers.join("\n") : text;
}
