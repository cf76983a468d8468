import "./message.css";
import { useAuiState } from "@assistant-ui/react";
import { t } from "#i18n";
import type { MessageMetadata } from "../../lib/model/message.ts";
import { Boundary } from "../panel/boundary.tsx";
import { onDemand } from "../panel/on-demand.tsx";
import { ProblemNotice } from "../ui/problem.tsx";
import { MessageActions } from "./message-actions.tsx";
import { MessagePart } from "./message-part.tsx";

const Reviser = onDemand(async () => (await import("./reviser.tsx")).Reviser);

function Notices() {
  const notices = useAuiState(({ message }) => (message.metadata.custom as MessageMetadata).notices);
  if (!Array.isArray(notices)) return null;
  return notices.map((notice) => <ProblemNotice key={notice.code} problem={notice} tone="neutral" />);
}

function Ending() {
  const status = useAuiState(({ message }) => message.status);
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

export function MessageContent() {
  const role = useAuiState(({ message }) => message.role);
  const count = useAuiState(({ message }) => message.parts.length);
  return (
    <article data-role={role} aria-label={t(role === "user" ? "thread.you" : "thread.agent")}>
      {Array.from({ length: count }, (_, index) => (
        <MessagePart key={index} index={index} />
      ))}
    </article>
  );
}

export function Message() {
  const id = useAuiState(({ message }) => message.id);
  const revising = useAuiState(({ composer }) => composer.isEditing);
  return (
    <div className="message" data-message-id={id}>
      <Boundary>
        {revising ? (
          <Reviser />
        ) : (
          <>
            <MessageContent />
            <Notices />
            <Ending />
            <MessageActions />
          </>
        )}
      </Boundary>
    </div>
  );
}
