/** assistant-ui as it comes: its primitives and its Markdown package on their defaults, and an update for each token. */
import {
  AssistantRuntimeProvider,
  ComposerPrimitive,
  MessagePrimitive,
  ThreadPrimitive,
  useExternalStoreRuntime,
} from "@assistant-ui/react";
import { MarkdownTextPrimitive } from "@assistant-ui/react-markdown";
import { useState } from "react";
import { createRoot } from "react-dom/client";
import remarkGfm from "remark-gfm";
import { complete, history } from "./chat.ts";

const PLUGINS = [remarkGfm];
const PARTS = { Text: () => <MarkdownTextPrimitive remarkPlugins={PLUGINS} /> };
const convertMessage = (message) => message;
const renderMessage = () => (
  <MessagePrimitive.Root>
    <MessagePrimitive.Parts components={PARTS} />
  </MessagePrimitive.Root>
);

function Chat() {
  const [messages, setMessages] = useState(history);
  const [isRunning, setRunning] = useState(false);
  async function onNew({ content: [{ text }] }) {
    const asked = [...messages, { role: "user", content: text }];
    let content = "";
    setMessages(asked);
    setRunning(true);
    await complete(asked, (text) => {
      content += text;
      setMessages([...asked, { role: "assistant", content }]);
    });
    setRunning(false);
  }
  return (
    <AssistantRuntimeProvider runtime={useExternalStoreRuntime({ messages, isRunning, convertMessage, onNew })}>
      <ThreadPrimitive.Root>
        <ThreadPrimitive.Viewport role="log">
          <ThreadPrimitive.Messages>{renderMessage}</ThreadPrimitive.Messages>
        </ThreadPrimitive.Viewport>
        <ComposerPrimitive.Root>
          <ComposerPrimitive.Input aria-label="Message" />
        </ComposerPrimitive.Root>
      </ThreadPrimitive.Root>
    </AssistantRuntimeProvider>
  );
}

createRoot(document.getElementById("root")).render(<Chat />);
