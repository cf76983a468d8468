/**
 * Reads the one thread model out of a harness host's documents. A host is untrusted and may write unset fields
 * as `null`, so whatever a view would trip over is dropped here. Results keep their identity while their
 * source does.
 */

import { type Fields, fieldsOf, isFields, listOf, stringOf, withStrings } from "./fields.ts";
import { memoized } from "./memoized.ts";
import type { Message, Part, UserMessage } from "./message.ts";
import { readProblem } from "./problem.ts";
import type { Dispatch, InputRequest, Question, RunState, RunStatus, RunsState } from "./run.ts";
import { MAIN_NS, type MessageWindow, type WindowMessage, type WindowRequest } from "./thread.ts";

export const HARNESS_PROTOCOL = "harness-sdk";
export const INTEREST_PROTOCOL = "harness-sdk/interest";

export type HarnessDocument = {
  readonly protocol: string;
  readonly main?: boolean;
  readonly key?: readonly string[];
  readonly value: unknown;
};

export type HarnessWindow = { readonly request: WindowRequest; readonly content: MessageWindow };

/** `null` is a real value only for these keys. */
const NULLABLE = new Set(["parentId", "rollbackTo", "response", "output"]);

const withoutNulls = (fields: Fields): Fields =>
  Object.fromEntries(Object.entries(fields).filter(([key, value]) => value !== null || NULLABLE.has(key)));

const PART_STRINGS = new Map([
  ["text", ["text"]],
  ["reasoning", ["text"]],
  ["file", ["url", "mediaType"]],
  ["tool", ["toolInvocationId", "toolName"]],
]);

const readPartMetadata = memoized(
  (fields: Fields): Fields => ({
    ...withStrings(fields, ["ns", "purpose", "diff", "housekeeping"]),
    ...("images" in fields && {
      images: listOf(fields.images, (image) => (image.type === "file" ? readPart(image) : undefined)),
    }),
  }),
);

const readMessageMetadata = memoized(
  (fields: Fields): Fields =>
    "notices" in fields ? { ...fields, notices: listOf(fields.notices, readProblem) } : fields,
);

const readPart = memoized((fields: Fields): Part | undefined => {
  const complete = PART_STRINGS.get(String(fields.type))?.every((key) => typeof fields[key] === "string");
  if (!complete) return undefined;
  return withoutNulls({
    ...withStrings(fields, ["filename"]),
    ...(fields.type === "tool" && { input: fieldsOf(fields.input) }),
    ...(isFields(fields.metadata) && { metadata: readPartMetadata(fields.metadata) }),
  }) as Part;
});

const readQueued = memoized((fields: Fields) => {
  if (typeof fields.id !== "string") return undefined;
  return { ...withoutNulls(fields), id: fields.id, role: "user", parts: listOf(fields.parts, readPart) } as UserMessage;
});

const readMessage = memoized((fields: Fields): Message | undefined => {
  const { id, role } = fields;
  if (typeof id !== "string" || (role !== "user" && role !== "assistant")) return undefined;
  const parentId = stringOf(fields.parentId) ?? null;
  return {
    ...withoutNulls(withStrings(fields, ["error"])),
    ...(isFields(fields.metadata) && { metadata: readMessageMetadata(fields.metadata) }),
    id,
    role,
    parentId,
    seq: Number(fields.seq) || 0,
    parts: listOf(fields.parts, readPart),
  };
});

const readQuestion = ({ question, header, why, fallback, multiple, options }: Fields): Question => ({
  question: stringOf(question) ?? "",
  header: stringOf(header),
  why: stringOf(why),
  fallback: stringOf(fallback),
  multiple: multiple === true,
  options: listOf(options, ({ label, detail, recommended }) =>
    typeof label === "string" ? { label, detail: stringOf(detail), recommended: recommended === true } : undefined,
  ),
});

const readRequest = memoized((fields: Fields) => {
  if (typeof fields.id !== "string") return undefined;
  const { toolName, detail, ...request } = fields;
  return withoutNulls({
    ...request,
    toolName: stringOf(toolName) ?? null,
    detail: stringOf(detail) ?? null,
    ...(fields.type === "questions" && { questions: listOf(fields.questions, readQuestion) }),
  }) as InputRequest;
});

const readDispatch = (fields: Fields) =>
  ({ ...withoutNulls(fields), messages: listOf(fields.messages, readQueued) }) as unknown as Dispatch;

const STATUSES = new Map<unknown, RunStatus>([
  ["running", "running"],
  ["stopping", "running"],
  ["stopped", "stopped"],
  ["error", "error"],
  ["input-required", "input-required"],
]);

const readRun = memoized((fields: Fields): RunState | undefined => {
  const queue = listOf(fields.queue, readQueued);
  const steerQueue = listOf(fields.steerQueue, readQueued);
  // Python passes through an entry with status "ready". It is no run, unless it is about to run a message.
  const waiting = queue.length + steerQueue.length > 0 || isFields(fields.dispatching);
  const status = STATUSES.get(fields.status) ?? (waiting ? "running" : undefined);
  if (!status) return undefined;
  const { dispatching, nextDispatch, stopping, inputRequests, error } = fields;
  return {
    runId: stringOf(fields.runId) ?? "",
    epoch: Number(fields.epoch ?? 0),
    status,
    queue,
    steerQueue,
    ...(isFields(dispatching) && { dispatching: readDispatch(dispatching) }),
    ...(isFields(nextDispatch) && { nextDispatch: readDispatch(nextDispatch) }),
    ...(isFields(stopping) && { stopping: stopping as RunState["stopping"] }),
    ...(Array.isArray(inputRequests) && { inputRequests: listOf(inputRequests, readRequest) }),
    ...(isFields(error) && { error: { ...withoutNulls(error), message: stringOf(error.message) ?? "" } }),
  };
});

/** The runs, head and title in a thread's main document. */
export const readThread = memoized(
  (main: Fields): RunsState & { readonly headId: string | null; readonly title?: string } => {
    const runs = listOf(main.runs, readRun).slice(0, 1);
    const namespace = fieldsOf(fieldsOf(main.threads)[MAIN_NS]);
    const title = stringOf(namespace.title);
    return {
      status: runs[0]?.status ?? "ready",
      runs,
      headId: stringOf(namespace.headId) ?? null,
      ...(title && { title }),
    };
  },
);

const forks = new WeakMap<Message, WindowMessage>();

function withSiblings(message: Message, siblings: unknown): WindowMessage {
  if (!Array.isArray(siblings) || siblings.length < 2) return message;
  const known = forks.get(message);
  if (known?.siblings === siblings) return known;
  const fork = { ...message, siblings };
  forks.set(message, fork);
  return fork;
}

/** Each window that the host has filled, in the order they were asked for. */
export function readWindows(documents: Iterable<HarnessDocument>): HarnessWindow[] {
  const namespaces = new Map<unknown, Map<unknown, Fields>>();
  let windows: unknown;
  for (const { protocol, main, key, value } of documents) {
    if (protocol === INTEREST_PROTOCOL && main) windows = fieldsOf(value).windows;
    if (protocol !== HARNESS_PROTOCOL || main || !key) continue;
    const [, ns, id] = key;
    namespaces.set(ns, (namespaces.get(ns) ?? new Map()).set(id, fieldsOf(value)));
  }
  return listOf(windows, ({ ns, at, before, after, chain, more }) => {
    const messages = listOf(chain, ({ id, siblings }) => {
      const fields = namespaces.get(ns)?.get(id);
      const message = fields && readMessage(fields);
      return message && withSiblings(message, siblings);
    });
    const cut = fieldsOf(more);
    return {
      request: withoutNulls({ ns, at: at ?? null, before, after: after ?? null }) as WindowRequest,
      content: { messages, more: { before: cut.before === true, after: cut.after === true } },
    };
  });
}
