// biome-ignore-all lint/suspicious/noArrayIndexKey: a request's questions and options never change.
import { useId, useState } from "react";
import { t } from "#i18n";
import type { Question, QuestionAnswer, QuestionsResponse } from "../../lib/model/run.ts";
import { Button } from "../ui/button.tsx";
import { Choice } from "../ui/field.tsx";
import { Form } from "../ui/form.tsx";

type Pass = "delegate" | "fallback" | "skip";
type Entered = { readonly labels: readonly string[]; readonly pass?: Pass; readonly text: string };

const BLANK: Entered = { labels: [], text: "" };

/** What was typed is the answer if nothing was chosen, and otherwise a note on the choice. */
function answerOf({ labels, pass, text }: Entered): QuestionAnswer | undefined {
  const typed = text.trim();
  const note = typed ? { note: typed } : {};
  if (labels.length) return { kind: "options", labels, ...note };
  if (pass) return { kind: pass, ...note };
  return typed ? { kind: "text", text: typed } : undefined;
}

type FieldsProps = { question: Question; entered: Entered; onChange(entered: Entered): void };

function QuestionFields({ question, entered: { labels, pass, text }, onChange }: FieldsProps) {
  const name = useId();
  const passes: Pass[] = question.fallback ? ["delegate", "fallback", "skip"] : ["delegate", "skip"];
  const prompt = t(labels.length || pass ? "inbox.note" : "inbox.ownWords");

  function toggle(label: string) {
    const isOn = (each: string) =>
      each === label ? !labels.includes(each) : question.multiple && labels.includes(each);
    onChange({ text, labels: question.options.map((option) => option.label).filter(isOn) });
  }

  return (
    <fieldset className="question">
      <legend dir="auto">
        {question.header && <span className="section-title">{question.header} </span>}
        {question.question}
      </legend>
      {question.why && (
        <p className="hint" dir="auto">
          {question.why}
        </p>
      )}
      {question.options.map(({ label, detail, recommended }, index) => (
        <Choice
          key={index}
          type={question.multiple ? "checkbox" : "radio"}
          name={name}
          label={label}
          hint={recommended ? t("inbox.recommended", { detail: detail ?? "" }) : detail}
          checked={labels.includes(label)}
          onChange={() => toggle(label)}
        />
      ))}
      <input
        className="input"
        dir="auto"
        aria-label={prompt}
        placeholder={prompt}
        value={text}
        onChange={({ target }) => onChange({ labels, pass, text: target.value })}
      />
      {question.fallback && <p className="hint">{t("inbox.fallbackIs", { fallback: question.fallback })}</p>}
      <div className="question-passes">
        {passes.map((each) => (
          <Button
            key={each}
            size="small"
            aria-pressed={pass === each}
            onClick={() => onChange({ labels: [], text, pass: pass === each ? undefined : each })}
          >
            {t(`inbox.${each}`)}
          </Button>
        ))}
      </div>
    </fieldset>
  );
}

type QuestionsFormProps = { questions: readonly Question[]; onAnswer(response: QuestionsResponse): void };

export function QuestionsForm({ questions, onAnswer }: QuestionsFormProps) {
  const [entered, setEntered] = useState(() => questions.map(() => BLANK));
  const answers = entered.flatMap((each) => answerOf(each) ?? []);
  return (
    <Form onSubmit={() => onAnswer({ answers })}>
      {questions.map((question, index) => (
        <QuestionFields
          key={index}
          question={question}
          entered={entered[index] ?? BLANK}
          onChange={(next) => setEntered(entered.with(index, next))}
        />
      ))}
      <div className="actions">
        {questions.length > 1 && (
          <span className="hint">{t("inbox.progress", { done: answers.length, total: questions.length })}</span>
        )}
        <Button variant="primary" type="submit" disabled={answers.length < questions.length}>
          {t("inbox.answer")}
        </Button>
      </div>
    </Form>
  );
}
