/** `ask_user` has no answer method: the agent's turn ends, and the next user message is the answer. */
import { z } from "zod";
import type { InputRequest, Question } from "../../model/run.ts";
import type { Turns } from "../dialect.ts";
import type { Item } from "../wire.ts";
import { isFromUser } from "./messages.ts";
import { parseFields } from "./tool.ts";

type QuestionsRequest = Extract<InputRequest, { type: "questions" }>;

const optionalText = z.string().nullish().catch(undefined);

/** An older agent calls the description `detail`. */
const Option = z.object({
  label: z.string(),
  description: optionalText,
  detail: optionalText,
  recommended: z.boolean().nullish(),
});

const Asked = z.object({
  questions: z.array(
    z.object({
      question: z.string(),
      header: optionalText,
      why: optionalText,
      if_unanswered: optionalText,
      multi_select: z.boolean().nullish(),
      options: z.array(Option),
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
    options: options.map(({ label, description, detail, recommended }) => ({
      label,
      detail: description || detail || undefined,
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
