import { AbstractChat, type ChatInit, DefaultChatTransport, generateId, type UIMessage } from "ai";
import { StatewireReject } from "../../statewire/host/reject.ts";
import { MirroredState } from "./mirrored-state.ts";
import type { ChatCommands, ChatState, UseChatOptions } from "./types.ts";

class Chat extends AbstractChat<UIMessage> {}

/** A chat that writes to `draft`, and reads its transport and callbacks afresh each time. */
function createChat(draft: ChatState, options: () => UseChatOptions): Chat {
  const { messages = [], messageMetadataSchema, dataPartSchemas } = options();
  const transport = () => options().transport ?? new DefaultChatTransport();
  return new Chat({
    id: draft.id,
    state: new MirroredState(draft, messages, () => options().throttle),
    messageMetadataSchema,
    dataPartSchemas: dataPartSchemas as ChatInit<UIMessage>["dataPartSchemas"],
    transport: {
      sendMessages: (request) => transport().sendMessages(request),
      reconnectToStream: (request) => transport().reconnectToStream(request),
    },
    generateId: () => (options().generateId ?? generateId)(),
    onToolCall: (event) => options().onToolCall?.(event),
    onData: (part) => options().onData?.(part),
    onFinish: (event) => options().onFinish?.(event),
    onError: (error) => options().onError?.(error),
    sendAutomaticallyWhen: (event) => options().sendAutomaticallyWhen?.(event) ?? false,
  });
}

export function chatCommands(draft: ChatState, options: () => UseChatOptions): ChatCommands {
  const chat = createChat(draft, options);

  /** The message with this id, or else the last. */
  const required = (id?: string): UIMessage => {
    const message = id === undefined ? chat.lastMessage : chat.messages.find((one) => one.id === id);
    if (!message) throw new StatewireReject(id === undefined ? "the thread is empty" : `message ${id} not found`);
    return message;
  };

  return {
    async sendMessage(message, request) {
      const replaced = message?.messageId == null ? undefined : required(message.messageId);
      if (replaced && replaced.role !== "user")
        throw new StatewireReject(`message ${replaced.id} is not a user message`);
      await chat.sendMessage(message ?? undefined, request);
    },
    async regenerate(request) {
      required(request?.messageId);
      await chat.regenerate(request);
    },
    async stop() {
      if (chat.status === "submitted" || chat.status === "streaming") await chat.stop();
    },
    clearError: () => chat.clearError(),
    resumeStream() {},
    setMessages(messages) {
      chat.messages = typeof messages === "function" ? messages([...chat.messages]) : messages;
    },
    async addToolOutput(params) {
      required();
      await chat.addToolOutput(params);
    },
    async addToolApprovalResponse(params) {
      required();
      await chat.addToolApprovalResponse(params);
    },
  };
}
