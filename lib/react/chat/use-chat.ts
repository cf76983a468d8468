import { resource, withKey } from "@assistant-ui/tap";
import { generateId } from "ai";
import { useEffect, useMemo, useState } from "react";
import { useLatest } from "../../statewire/client/public/use-latest.ts";
import { useStatewire } from "../../statewire/client/public/use-statewire.ts";
import { useStatewireCommands } from "../../statewire/host/resources/commands.ts";
import { useStatewireState } from "../../statewire/host/resources/state.ts";
import { chatCommands } from "./chat.ts";
import { storable } from "./mirrored-state.ts";
import type { ChatCommands, ChatState, UseChatHelpers, UseChatOptions } from "./types.ts";

const ChatHost = resource(function useChatHost(options: UseChatOptions) {
  const latest = useLatest(options);
  const [state] = useStatewireState<ChatState>(() => ({
    id: options.id ?? (options.generateId ?? generateId)(),
    messages: storable(options.messages ?? []) as ChatState["messages"],
    status: "ready",
  }));
  const [handlers] = useState(() => chatCommands(state, latest));
  useEffect(() => () => void handlers.stop(), [handlers]);
  return { state, commands: useStatewireCommands(handlers) };
});

/** The AI SDK's `useChat`, hosted in a statewire of its own. A new `id` begins a new chat. */
export function useChat(options: UseChatOptions = {}): UseChatHelpers {
  const { state, commands } = useStatewire<ChatState, ChatCommands>({
    transport: withKey(options.id ?? "", ChatHost(options)),
  });
  const verbs = useMemo(() => {
    const { sendMessage, regenerate, stop, clearError, resumeStream, setMessages } = commands;
    const { addToolOutput, addToolApprovalResponse } = commands;
    const tools = { addToolOutput, addToolResult: addToolOutput, addToolApprovalResponse };
    return { sendMessage, regenerate, stop, clearError, resumeStream, setMessages, ...tools };
  }, [commands]);
  return { ...verbs, id: state.id, messages: state.messages, status: state.status, error: state.error };
}
