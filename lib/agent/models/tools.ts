import type { LanguageModelV4FunctionTool, LanguageModelV4ToolCall } from "@ai-sdk/provider";
import { z } from "zod";
import type { Runtime } from "../../io/runtime.ts";
import { parseJson } from "../../model/json.ts";
import type { ToolPart } from "../../model/message.ts";
import type { ApprovalResponse, InputRequest, ToolCallResponse } from "../../model/run.ts";
import type { Turn } from "../agent.ts";
import { closeText } from "../thread/reply.ts";

export type ToolContext = { readonly threadId: string; readonly toolCallId: string; readonly signal: AbortSignal };

/** Something that the model can call. Its input is checked against the schema first. */
export type Tool<Input extends object = object> = {
  readonly description: string;
  readonly input: z.ZodType<Input>;
  /** The run waits for the user's decision, across restarts, before the tool runs. */
  readonly needsApproval?: boolean | { check(input: Input): boolean }["check"];
  /** The call in words, for the approval. */
  describe?(input: Input): string;
  /** Returns JSON; what it throws goes to the model as an error. Without it, a client supplies the output. */
  execute?(input: Input, context: ToolContext): unknown;
};

/** Infers the type of a tool's input from its schema. */
export const defineTool = <Input extends object>(tool: Tool<Input>): Tool => tool;

/** An agent's tools, and the life of each call. A call is stored before it runs, so it never runs twice. */
export class Toolbox {
  readonly specs: LanguageModelV4FunctionTool[];
  readonly #tools: ReadonlyMap<string, Tool>;
  readonly #runtime: Runtime;

  constructor(tools: Readonly<Record<string, Tool>>, runtime: Runtime) {
    this.#tools = new Map(Object.entries(tools));
    this.#runtime = runtime;
    this.specs = [...this.#tools].map(([name, { description, input }]) => ({
      type: "function",
      name,
      description,
      inputSchema: z.toJSONSchema(input, {
        target: "draft-7",
        io: "input",
      }) as LanguageModelV4FunctionTool["inputSchema"],
    }));
  }

  /** Runs the calls that need nobody, and returns what the others wait for. */
  async start(calls: readonly LanguageModelV4ToolCall[], turn: Turn): Promise<InputRequest[]> {
    const taken = new Set(turn.reply().parts.map((part) => part.type === "tool" && part.toolInvocationId));
    const started = calls.map((call) => {
      // Some servers number the calls of each response from the start.
      const id = taken.has(call.toolCallId) ? this.#runtime.uuid() : call.toolCallId;
      taken.add(id);
      return this.#begin(call, id);
    });
    const parts = started.map(({ part }) => part);
    await turn.revise((reply) => ({ ...reply, parts: [...reply.parts.map(closeText), ...parts] }));
    const free = started.filter(({ part, request }) => !request && part.state === "streaming");
    await Promise.all(free.map(({ part }) => this.#execute(part, turn)));
    return started.flatMap(({ request }) => request ?? []);
  }

  /** Acts on the answers that the turn resumed with. */
  async settle(turn: Turn): Promise<void> {
    for (const request of turn.answers) {
      if (request.type === "questions") continue;
      const part = turn
        .reply()
        .parts.find((each) => each.type === "tool" && each.toolInvocationId === request.toolCallId);
      if (part?.type !== "tool") continue;
      if (!request.response) await update(turn, failed(part, "The user moved on without answering."));
      else if (request.type === "tool-approval") await this.#decide(part, request.response as ApprovalResponse, turn);
      else {
        const { output, isError } = request.response as ToolCallResponse;
        await update(turn, { ...part, state: "done", output, ...(isError && { isError }) });
      }
    }
  }

  #begin(call: LanguageModelV4ToolCall, id: string): { part: ToolPart; request?: InputRequest } {
    const { toolName, providerMetadata: provider } = call;
    const input = objectOf(call.input);
    const part: ToolPart = {
      type: "tool",
      toolInvocationId: id,
      toolName,
      input: input ?? {},
      state: "streaming",
      ...(provider && { metadata: { provider } }),
    };
    const checked = input ? this.#check(part) : "The input is not a JSON object.";
    if (typeof checked === "string") return { part: failed(part, checked) };
    const { tool, value } = checked;
    const asks = typeof tool.needsApproval === "function" ? tool.needsApproval(value) : tool.needsApproval;
    if (tool.execute && !asks) return { part };
    const detail = tool.describe?.(value) ?? JSON.stringify(input);
    const request = { id: this.#runtime.uuid(), toolCallId: id, toolName, detail };
    if (!tool.execute) return { part, request: { ...request, type: "tool-call" } };
    return {
      part: { ...part, state: "pendingApproval", approvalId: request.id },
      request: { ...request, type: "tool-approval" },
    };
  }

  /** The tool with its parsed input, or what to tell the model. */
  #check({ toolName, input }: ToolPart): { tool: Tool; value: object } | string {
    const tool = this.#tools.get(toolName);
    if (!tool) return `There is no tool named ${toolName}.`;
    const parsed = tool.input.safeParse(input);
    return parsed.success ? { tool, value: parsed.data } : z.prettifyError(parsed.error);
  }

  async #decide(part: ToolPart, { decision, editedArgs, message }: ApprovalResponse, turn: Turn): Promise<void> {
    if (decision === "reject")
      return update(turn, failed(part, `The user declined this call. ${message ?? ""}`.trim()));
    if (decision === "respond") return update(turn, { ...part, state: "done", output: message ?? "" });
    const approved: ToolPart = {
      ...part,
      state: "streaming",
      input: (decision === "edit" && editedArgs) || part.input,
    };
    await update(turn, approved);
    await this.#execute(approved, turn);
  }

  async #execute(part: ToolPart, turn: Turn): Promise<void> {
    turn.signal.throwIfAborted();
    const checked = this.#check(part);
    if (typeof checked === "string") return update(turn, failed(part, checked));
    const startedAt = this.#runtime.now();
    let done: ToolPart;
    try {
      const context = { threadId: turn.threadId, toolCallId: part.toolInvocationId, signal: turn.signal };
      const output = await checked.tool.execute?.(checked.value, context);
      done = { ...part, state: "done", output: parseJson(JSON.stringify(output ?? null)) };
    } catch (error) {
      done = failed(part, error instanceof Error ? error.message : String(error));
    }
    await update(turn, { ...done, elapsedSeconds: (this.#runtime.now() - startedAt) / 1000 });
  }
}

const failed = (part: ToolPart, output: string): ToolPart => ({ ...part, state: "done", isError: true, output });

function update(turn: Turn, next: ToolPart): Promise<void> {
  return turn.revise((reply) => ({
    ...reply,
    parts: reply.parts.map((part) =>
      part.type === "tool" && part.toolInvocationId === next.toolInvocationId ? next : part,
    ),
  }));
}

function objectOf(json: string): object | undefined {
  try {
    return z.record(z.string(), z.unknown()).parse(parseJson(json || "{}"));
  } catch {
    return undefined;
  }
}
