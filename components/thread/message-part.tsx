import "./parts.css";
import type { PartState } from "@assistant-ui/react";
import { Brain, Info } from "lucide-react";
import { memo } from "react";
import { t } from "#i18n";
import { selectionIn } from "../../lib/model/fence.ts";
import type { ToolPart } from "../../lib/model/message.ts";
import { useThread } from "../../lib/react/worker/thread-context.tsx";
import { Markdown } from "../markdown/markdown.tsx";
import { FileView } from "./file-view.tsx";
import { Fold } from "./fold.tsx";
import { ToolRow } from "./tool-row.tsx";

/** `liveId` is the message's, while it is being written. */
type Place = { index: number; liveId: string | undefined };

/** The store has a live reply only as of its last change of shape, so its text comes from the link. */
function Prose({ stored, streaming, index, liveId }: Place & { stored: string; streaming: boolean }) {
  const text = useThread(({ messages }) => {
    const part = liveId ? messages.findLast(({ id }) => id === liveId)?.parts[index] : undefined;
    return part && "text" in part ? part.text : stored;
  });
  return <Markdown text={text} streaming={streaming} />;
}

function UserText({ text }: { text: string }) {
  const selection = selectionIn(text);
  if (!selection) return <p className="plain-text">{text}</p>;
  return (
    <figure className="selection">
      <blockquote className="plain-text">{selection.quote.trimEnd()}</blockquote>
      <figcaption className="plain-text">{selection.source}</figcaption>
    </figure>
  );
}

type MessagePartProps = Place & { part: PartState; user: boolean };

export const MessagePart = memo(function MessagePart({ part, user, ...place }: MessagePartProps) {
  const running = part.status.type === "running";
  switch (part.type) {
    case "text":
      if (user) return <UserText text={part.text} />;
      return <Prose stored={part.text} streaming={running} {...place} />;
    case "reasoning":
      return (
        <Fold icon={Brain} label={t(running ? "thread.thinking" : "thread.reasoning")}>
          <Prose stored={part.text} streaming={running} {...place} />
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
});
