/** `ask_user` has no answer method: the agent's turn ends, and the next user message is the answer. */
import { z } from "zod";
import type { InputRequest, Question, QuestionAnswer } from "../../model/run.ts";
import type { Turns } from "../dialect.ts";
import type { Item } from "../wire.ts";
import { isFromUser } from "./messages.ts";
import { parseFields } from "./tool.ts";

export type QuestionsRequest = Extract<InputRequest, { type: "questions" }>;

const optionalText = z.string().nullish().catch(undefined);

const Asked = z.object({
  questions: z.array(
    z.object({
      question: z.string(),
      header: optionalText,
      why: optionalText,
      if_unanswered: optionalText,
      multi_select: z.boolean().nullish(),
      options: z.array(z.object({ label: z.string(), detail: optionalText, recommended: z.boolean().nullish() })),
    }),
  ),
});

function questionsOf({ raw, argumentsJson }: Item): Question[] {
  const asked = Asked.safeParse(raw).data ?? Asked.safeParse(parseFields(argumentsJson)).data;
  return (asked?.questions ?? []).map(({ question, header, why, if_unanswered, multi_select, options }) => ({
    question,
    header: header || undefined,
    why: why || undefined,
    fallback: if_unanswered || undefined,
    multiple: multi_select === true,
    options: options.map(({ label, detail, recommended }) => ({
      label,
      detail: detail || undefined,
      recommended: recommended || undefined,
    })),
  }));
}

function openCalls(turns: Turns): Item[] {
  const calls: Item[] = [];
  for (let index = turns.length - 1; index >= 0; index--) {
    for (const item of turns.at(index)?.items.toReversed() ?? []) {
      if (isFromUser(item) || item.steeringKind === "interrupted") return calls;
      if (item.toolName === "ask_user" && item.status === "completed" && !item.error) calls.unshift(item);
    }
  }
  return calls;
}

/** Every open question as one request, since one message answers them all. */
export function openQuestions(turns: Turns): QuestionsRequest | undefined {
  const calls = openCalls(turns);
  const questions = calls.flatMap(questionsOf);
  if (questions.length === 0) return undefined;
  return { type: "questions", id: calls.map(({ callId, id }) => callId ?? id).join("+"), questions };
}

const ESCAPES: Record<string, string> = { "\\": "\\\\", '"': '\\"', "\n": "\\n", "\t": "\\t", "\r": "\\r" };

function quote(text: string): string {
  const escaped = (char: string) => ESCAPES[char] ?? `\\x${char.charCodeAt(0).toString(16).padStart(2, "0")}`;
  return `"${text.replace(/[\\"]|[^ -\uffff]/g, escaped)}"`;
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
  return ["[answers]", ...lines].join("\n");
}
