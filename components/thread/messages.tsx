import {
  ThreadPrimitiveUnstable_MessageById as MessageById,
  unstable_useThreadMessageIds,
} from "@assistant-ui/core/react";
import { useEffect, useState } from "react";
import { type Message as ThreadMessage, textOf } from "../../lib/model/message.ts";
import { afterPaint } from "../../lib/react/after-paint.ts";
import { useOpenThread, useThread } from "../../lib/react/worker/thread-context.tsx";
import { Message } from "./message.tsx";

/** The least room that a message takes, and each character of its text. */
const MESSAGE_PX = 50;
const CHARACTER_SQUARE_PX = 140;
const MAX_COLUMN_PX = 736;

const COMPONENTS = { Message };

/** How many of the messages are sure to lie above the screen while the last is at its foot. */
function countAbove(messages: readonly ThreadMessage[]): number {
  let roomPx = innerHeight;
  const firstShown = messages.findLastIndex((message) => {
    roomPx -= MESSAGE_PX + (textOf(message).length * CHARACTER_SQUARE_PX) / Math.min(innerWidth, MAX_COLUMN_PX);
    return roomPx < 0;
  });
  return Math.max(0, firstShown);
}

/** A thread's first paint has the messages that can be seen. The rest of its window follows right after. */
export function Messages() {
  const { link } = useOpenThread();
  const [whole, setWhole] = useState(() => document.hidden || link.target.get() !== undefined);
  const ids = unstable_useThreadMessageIds();
  const hasMessages = useThread((view) => view.messages.length > 0);
  useEffect(() => {
    if (hasMessages) afterPaint(() => setWhole(true));
  }, [hasMessages]);

  const above = whole ? 0 : countAbove(link.view.get().messages);
  // Bound by index, every message would render again each time that the window slides.
  return ids.slice(above).map((id) => <MessageById key={id} messageId={id} components={COMPONENTS} />);
}
