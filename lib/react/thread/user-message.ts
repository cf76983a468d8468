import type { AppendMessage, CompleteAttachment, FileMessagePart, TextMessagePart } from "@assistant-ui/core";
import { type FilePart, textOf, type UserMessage } from "../../model/message.ts";
import type { ComposerDraft } from "./types.ts";

/** Files first and then one text, which is the only shape that every host takes. */
export function toUserMessage(id: string, { content, attachments = [], metadata }: AppendMessage): UserMessage {
  const parts = [...attachments.flatMap((attachment) => attachment.content), ...content];
  const files = parts.flatMap((part): FilePart[] => {
    if (part.type !== "file" && part.type !== "image") return [];
    const named = part.filename === undefined ? {} : { filename: part.filename };
    if (part.type === "image") {
      const mediaType = /^data:([^;,]+)/.exec(part.image)?.[1] ?? "image/*";
      return [{ type: "file", url: part.image, mediaType, ...named }];
    }
    // Anything without a scheme is bare base64, which has no colon.
    const url = part.data.includes(":") ? part.data : `data:${part.mimeType};base64,${part.data}`;
    return [{ type: "file", url, mediaType: part.mimeType, ...named }];
  });
  const text = parts.flatMap((part) => (part.type === "text" ? [part.text] : [])).join("\n\n");
  return {
    id,
    role: "user",
    parts: text ? [...files, { type: "text", text }] : files,
    ...(Object.keys(metadata.custom).length > 0 && { metadata: metadata.custom }),
  };
}

export function toFilePart({ url, mediaType, filename }: FilePart): FileMessagePart {
  return { type: "file", data: url, mimeType: mediaType, sourceType: "url", ...(filename && { filename }) };
}

export function toQueueItem(message: UserMessage) {
  const parts = message.parts.map((part): FileMessagePart | TextMessagePart =>
    part.type === "file" ? toFilePart(part) : { type: "text", text: part.text },
  );
  return { id: message.id, prompt: textOf(message), parts };
}

/** Messages as the composer would hold them, with a blank line between their texts. */
export function toDraft(messages: readonly UserMessage[]): ComposerDraft {
  const attachments = messages.flatMap(({ id, parts }) =>
    parts
      .filter((part) => part.type === "file")
      .map(
        (file, index): CompleteAttachment => ({
          id: `${id}/${index}`,
          type: file.mediaType.startsWith("image/") ? "image" : "file",
          name: file.filename ?? file.mediaType,
          contentType: file.mediaType,
          status: { type: "complete" },
          content: [toFilePart(file)],
        }),
      ),
  );
  return { text: messages.map(textOf).filter(Boolean).join("\n\n"), attachments };
}
