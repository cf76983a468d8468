import type { AbstractChat, ChatInit, ChatRequestOptions, ChatStatus, UIDataPartSchemas, UIMessage } from "ai";
import type { CommandsProxy } from "../../statewire/host/resources/commands.ts";

export type UseChatOptions = Omit<ChatInit<UIMessage>, "dataPartSchemas" | "experimental_queue"> & {
  dataPartSchemas?: UIDataPartSchemas;
  /** The least time, in milliseconds, between two updates of `messages` during a reply. */
  throttle?: number;
};

export type UseChatSendMessage = NonNullable<Parameters<AbstractChat<UIMessage>["sendMessage"]>[0]>;

export type ChatAddToolOutputParams = { tool: string; toolCallId: string; options?: ChatRequestOptions } & (
  | { state?: "output-available"; output: unknown; errorText?: never }
  | { state: "output-error"; output?: never; errorText: string }
);

export type ChatAddToolApprovalResponseParams = {
  id: string;
  approved: boolean;
  reason?: string;
  options?: ChatRequestOptions;
};

export type ChatCommands = {
  /** With a `messageId`, it replaces that message of the user's and drops those after it. */
  sendMessage(message?: UseChatSendMessage | null, options?: ChatRequestOptions): void;
  regenerate(options?: { messageId?: string } & ChatRequestOptions): void;
  stop(): void;
  clearError(): void;
  /** Does nothing. */
  resumeStream(): void;
  setMessages(messages: UIMessage[] | ((messages: UIMessage[]) => UIMessage[])): void;
  addToolOutput(params: ChatAddToolOutputParams): void;
  addToolApprovalResponse(params: ChatAddToolApprovalResponseParams): void;
};

export type ChatState = { id: string; messages: UIMessage[]; status: ChatStatus; error?: { message: string } };

export type UseChatHelpers = CommandsProxy<ChatCommands> &
  Omit<ChatState, "error"> & {
    error: ChatState["error"];
    /** Another name for `addToolOutput`. */
    addToolResult: CommandsProxy<ChatCommands>["addToolOutput"];
  };
