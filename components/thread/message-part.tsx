import "./parts.css";
import { PartByIndexProvider, useAuiState } from "@assistant-ui/react";
import { Brain, Info } from "lucide-react";
import { memo } from "react";
import { t } from "#i18n";
import type { ToolPart } from "../../lib/model/message.ts";
import { useThread } from "../../lib/react/worker/thread-context.tsx";
import { Markdown } from "../markdown/markdown.tsx";
import { FileView } from "./file-view.tsx";
import { Fold } from "./fold.tsx";
import { ToolRow } from "./tool-row.tsx";

/** The store has a live reply only as of its last change of shape, so its text comes from the link. */
function Prose({ index }: { index: number }) {
  const messageId = useAuiState(({ message }) => (message.status?.type === "running" ? message.id : undefined));
  const stored = useAuiState(({ part }) => ("text" in part ? part.text : ""));
  const streaming = useAuiState(({ part }) => part.status.type === "running");
  const text = useThread(({ messages }) => {
    const part = messageId ? messages.findLast(({ id }) => id === messageId)?.parts[index] : undefined;
    return part && "text" in part ? part.text : stored;
  });
  return <Markdown text={text} streaming={streaming} />;
}

function PartContent({ index }: { index: number }) {
  const part = useAuiState((state) => state.part);
  const user = useAuiState(({ message }) => message.role === "user");
  const running = part.status.type === "running";
  switch (part.type) {
    case "text":
      return user ? <p className="plain-text">{part.text}</p> : <Prose index={index} />;
    case "reasoning":
      return (
        <Fold icon={Brain} label={t(running ? "thread.thinking" : "thread.reasoning")}>
          <Prose index={index} />
        </Fold>
      );
    case "data":
      return (
        <Fold icon={Info} label={part.data.title}>
          <p className="plain-text">{part.data.text}</p>
        </Fold>
      );
    case "tool-call":
      return <ToolRow tool={part.artifact as ToolPart} live={running || part.status.type === "requires-action"} />;
    case "file":
      return <FileView file={{ url: part.data, mediaType: part.mimeType, filename: part.filename }} />;
    default:
      return null;
  }
}

export const MessagePart = memo(function MessagePart({ index }: { index: number }) {
  return (
    <PartByIndexProvider index={index}>
      <PartContent index={index} />
    </PartByIndexProvider>
  );
});
