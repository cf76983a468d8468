/** A user's message as a hub's input, and back. A hub takes only text and images, so text files travel in the text. */
import { dataUrl } from "../../io/data-url.ts";
import { capabilityFor } from "../../model/attachment.ts";
import { type FilePart, type TextPart, textOf, type UserMessage } from "../../model/message.ts";
import { ProblemError } from "../../model/problem.ts";
import type { SlashCommand } from "../../model/work.ts";
import type { Image, Input } from "../wire.ts";
import { readableAnswers } from "./answers.ts";

export type Invocation = Pick<SlashCommand, "kind" | "name">;

/** The length lets a file hold anything, its own closing tag included. */
const OPENING = /(?:^|\n\n)<attachment name=("(?:[^"\\\n]|\\.)*") type="(text\/[\w.+-]+)" length="(\d+)">\n/;
const CLOSING = "\n</attachment>";

export function invocationOf(message: UserMessage, known: readonly Invocation[]): Invocation | undefined {
  const name = /^\s*\/(\S+)/.exec(textOf(message))?.[1];
  const found = known.find((command) => command.name === name);
  return found && { kind: found.kind, name: found.name };
}

/** The same message always gives the same input, as a replay must. */
export async function toInput(
  message: UserMessage,
  invocation: Invocation | undefined,
  load: (url: string) => Promise<Blob>,
): Promise<Input[]> {
  const typed = textOf(message);
  const texts = [invocation ? typed.replace(/^\s*\S+\s*/, "") : typed];
  const images: Input[] = [];
  for (const { url, mediaType, filename: name = "" } of message.parts.filter((part) => part.type === "file")) {
    const need = capabilityFor(mediaType);
    if (need === "other-files") throw new ProblemError("attachment-unsupported", name);
    const blob = await load(url);
    if (need === "images") {
      images.push({ type: "image", mediaType, name, data: new Uint8Array(await blob.arrayBuffer()).toBase64() });
    } else {
      const text = await blob.text();
      const attributes = `name=${JSON.stringify(name)} type="${mediaType.split(";")[0]}" length="${text.length}"`;
      texts.push(`<attachment ${attributes}>\n${text}${CLOSING}`);
    }
  }
  const text = texts.filter(Boolean).join("\n\n");
  return [
    ...(invocation ? [{ type: invocation.kind, name: invocation.name }] : []),
    ...(text ? [{ type: "text", text } as const] : []),
    ...images,
  ];
}

export function imageParts(images: readonly Image[] | null | undefined): FilePart[] {
  return (images ?? []).map(({ mediaType = "image/png", name, data, url = "" }) => ({
    type: "file",
    url: data ? `data:${mediaType};base64,${data}` : url,
    mediaType,
    filename: name,
  }));
}

export function userParts(said: string, images?: readonly Image[] | null): (FilePart | TextPart)[] {
  const files = imageParts(images);
  let text = "";
  let rest = said;
  for (let match = OPENING.exec(rest); match; match = OPENING.exec(rest)) {
    const [opening, name = "", mediaType = "", length] = match;
    const start = match.index + opening.length;
    const end = start + Number(length);
    if (!rest.startsWith(CLOSING, end)) break;
    const url = dataUrl(mediaType, new TextEncoder().encode(rest.slice(start, end)));
    files.push({ type: "file", url, mediaType, filename: name.slice(1, -1).replace(/\\(["\\])/g, "$1") });
    text += rest.slice(0, match.index);
    rest = rest.slice(end + CLOSING.length);
  }
  text = readableAnswers(text + rest);
  return text ? [...files, { type: "text", text }] : files;
}

export function fromInput(id: string, input: readonly Input[]): UserMessage {
  const words = input.flatMap((part) => {
    if (part.type === "image") return [];
    return part.type === "text" ? part.text : `/${part.name}`;
  });
  const images = input.filter((part) => part.type === "image");
  return { id, role: "user", parts: userParts(words.join(" "), images) };
}
