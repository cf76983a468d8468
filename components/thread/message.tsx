import "./message.css";
import { type AssistantState, type MessageStatus, useAuiState } from "@assistant-ui/react";
import { t } from "#i18n";
import type { MessageMetadata } from "../../lib/model/message.ts";
import { Boundary } from "../panel/boundary.tsx";
import { onDemand } from "../panel/on-demand.tsx";
import { ProblemNotice } from "../ui/problem.tsx";
import { MessageActions } from "./message-actions.tsx";
import { MessagePart } from "./message-part.tsx";

const Reviser = onDemand(async () => (await import("./reviser.tsx")).Reviser);

function Ending({ status }: { status: MessageStatus | undefined }) {
  if (status?.type !== "incomplete") return null;
  const failed = status.reason === "error";
  return (
    <p className="message-ending">
      <span className="badge" data-tone={failed ? "danger" : "neutral"}>
        {t(failed ? "thread.failed" : "thread.interrupted")}
      </span>{" "}
      {typeof status.error === "string" && <span dir="auto">{status.error}</span>}
    </p>
  );
}

export function MessageContent({ message: { id, role, status, parts } }: Pick<AssistantState, "message">) {
  const liveId = status?.type === "running" ? id : undefined;
  return (
    <article data-role={role} aria-label={t(role === "user" ? "thread.you" : "thread.agent")}>
      {parts.map((part, index) => (
        <MessagePart key={index} part={part} index={index} user={role === "user"} liveId={liveId} />
      ))}
    </article>
  );
}

/** It reads the store once and hands that down: each reading takes memory, and time in every update of the thread. */
export function Message() {
  const message = useAuiState((state) => state.message);
  const { id, role, status, parts, branchCount, composer, metadata } = message;
  const { notices } = metadata.custom as MessageMetadata;
  const live = status?.type === "running" || status?.type === "requires-action";
  const hasText = parts.some((part) => part.type === "text");
  return (
    <div className="message" data-message-id={id}>
      <Boundary>
        {composer.isEditing ? (
          <Reviser />
        ) : (
          <>
            <MessageContent message={message} />
            {Array.isArray(notices) &&
              notices.map((notice) => <ProblemNotice key={notice.code} problem={notice} tone="neutral" />)}
            <Ending status={status} />
            {!live && <MessageActions id={id} user={role === "user"} hasText={hasText} forks={branchCount > 1} />}
          </>
        )}
      </Boundary>
    </div>
  );
}
