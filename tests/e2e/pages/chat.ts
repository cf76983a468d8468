/** `useChat` under React's strict mode, for `use-chat.spec.ts`. */
import { createElement as h, StrictMode } from "react";
import { createRoot } from "react-dom/client";
import { useChat } from "../../../lib/exports/ai-sdk.ts";

function Chat() {
  const { messages, status, sendMessage } = useChat();
  const words = ({ parts }) => parts.map((part) => part.text ?? part.filename).join(" ");
  return h(
    "main",
    null,
    h("input", { type: "file", onChange: ({ target: { files } }) => sendMessage({ text: "Read this", files }) }),
    h("output", null, status),
    messages.map((message) => h("p", { key: message.id }, words(message).trim())),
  );
}

createRoot(document.body.appendChild(document.createElement("div"))).render(h(StrictMode, null, h(Chat)));
