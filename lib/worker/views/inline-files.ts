/** A document names each large `data:` URL in its place, and a view reads those that it shows (`file/read`). */

import { memoized } from "../../model/memoized.ts";
import type { FilePart, Part, UserMessage } from "../../model/message.ts";
import type { Dispatch, RunState } from "../../model/run.ts";

const INLINE_CHARS = 2048;
const SCHEME = "inline:";

type Holder = { readonly id: string; readonly parts: readonly Part[] };

const isLarge = ({ url }: FilePart) => url.length > INLINE_CHARS && url.startsWith("data:");
const filesIn = (part: Part) => (part.type === "file" ? [part] : (part.metadata?.images ?? []));
const nameOf = (message: Holder, part: number, file: number) => `${SCHEME}${message.id}/${part}/${file}`;

export const slimMessage = memoized((message: Holder) => {
  if (!message.parts.some((part) => filesIn(part).some(isLarge))) return message;
  const parts = message.parts.map((part, index): Part => {
    const files = filesIn(part);
    if (!files.some(isLarge)) return part;
    const images = files.map((file, i) => (isLarge(file) ? { ...file, url: nameOf(message, index, i) } : file));
    return part.type === "file" ? (images[0] as FilePart) : { ...part, metadata: { ...part.metadata, images } };
  });
  return { ...message, parts };
}) as <Same extends Holder>(message: Same) => Same;

const slimDispatch = (dispatch?: Dispatch) => dispatch && { ...dispatch, messages: dispatch.messages.map(slimMessage) };

export const slimRun = memoized(
  (run: RunState): RunState => ({
    ...run,
    queue: run.queue.map(slimMessage),
    steerQueue: run.steerQueue.map(slimMessage),
    dispatching: slimDispatch(run.dispatching),
    nextDispatch: slimDispatch(run.nextDispatch),
  }),
);

/** The URL that `url` stands for among these messages; any other URL stands for itself. */
export function realUrl(url: string, messages: readonly Holder[]): string | undefined {
  if (!url.startsWith(SCHEME)) return url;
  for (const message of messages) {
    for (const [index, part] of message.parts.entries()) {
      const file = filesIn(part).find((_, i) => nameOf(message, index, i) === url);
      if (file) return file.url;
    }
  }
  return undefined;
}

/** An edit carries the files of the message that it replaces, under the names that its view was given. */
export function withRealUrls(message: UserMessage, resolve: (url: string) => string): UserMessage {
  return {
    ...message,
    parts: message.parts.map((part) => (part.type === "file" ? { ...part, url: resolve(part.url) } : part)),
  };
}
