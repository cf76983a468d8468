import { ShieldQuestionMark } from "lucide-react";
import { useState } from "react";
import { t } from "#i18n";
import type { InputRequest, InputResponse } from "../../lib/model/run.ts";
import { Button } from "../ui/button.tsx";
import { TextArea } from "../ui/field.tsx";
import { Form } from "../ui/form.tsx";
import { ProblemNotice } from "../ui/problem.tsx";
import { useTask } from "../ui/use-task.ts";
import { QuestionsForm } from "./questions-form.tsx";
import "./inbox.css";

type ToolRequest = Exclude<InputRequest, { type: "questions" }>;
type ToolFormProps = { request: ToolRequest; onAnswer(response: InputResponse): void };

function Call({ title, detail }: { title: string; detail?: string }) {
  return (
    <>
      <p className="request-title">
        <ShieldQuestionMark />
        <span>{title}</span>
      </p>
      {detail && (
        // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it.
        <pre className="request-detail" dir="ltr" tabIndex={0}>
          {detail}
        </pre>
      )}
    </>
  );
}

function ApprovalForm({ request: { toolName, detail }, onAnswer }: ToolFormProps) {
  return (
    <>
      <Call title={toolName ? t("inbox.approveTool", { tool: toolName }) : t("inbox.approveAny")} detail={detail} />
      <div className="actions">
        <Button once onClick={() => onAnswer({ decision: "reject" })}>
          {t("inbox.reject")}
        </Button>
        <Button once variant="primary" onClick={() => onAnswer({ decision: "approve" })}>
          {t("inbox.approve")}
        </Button>
      </div>
    </>
  );
}

function ResultForm({ request: { toolName, detail }, onAnswer }: ToolFormProps) {
  const [output, setOutput] = useState("");
  return (
    <Form onSubmit={() => onAnswer({ output })}>
      <Call title={toolName ? t("inbox.resultOfTool", { tool: toolName }) : t("inbox.resultOfAny")} detail={detail} />
      <TextArea label={t("inbox.result")} value={output} onChange={({ target }) => setOutput(target.value)} />
      <div className="actions">
        <Button once onClick={() => onAnswer({ output: output || t("inbox.declined"), isError: true })}>
          {t("inbox.reject")}
        </Button>
        <Button variant="primary" type="submit">
          {t("inbox.answer")}
        </Button>
      </div>
    </Form>
  );
}

function FormFor({ request, onAnswer }: { request: InputRequest; onAnswer(response: InputResponse): void }) {
  switch (request.type) {
    case "questions":
      return <QuestionsForm questions={request.questions} onAnswer={onAnswer} />;
    case "tool-approval":
      return <ApprovalForm request={request} onAnswer={onAnswer} />;
    case "tool-call":
      return <ResultForm request={request} onAnswer={onAnswer} />;
    default:
      return <p>{t("inbox.unknown")}</p>;
  }
}

type RequestFormProps = { request: InputRequest; onAnswer(response: InputResponse): Promise<unknown> };

/** What a run waits for, answerable in place. */
export function RequestForm({ request, onAnswer }: RequestFormProps) {
  const task = useTask();
  return (
    <fieldset className="request" disabled={task.busy} aria-label={t("inbox.request")}>
      <FormFor key={request.id} request={request} onAnswer={(response) => task.run(() => onAnswer(response))} />
      {task.problem && <ProblemNotice role="alert" problem={task.problem} />}
    </fieldset>
  );
}
