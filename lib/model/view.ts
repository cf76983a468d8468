/**
 * The contract between the views and the worker. A view is a Statewire client on a runtime port, whose name
 * picks the instance. Each instance has one main document and one ephemeral lane, on `VIEW_PROTOCOL`. Every
 * command takes one object, and is rejected with a `Problem` as its payload.
 */
import type { ConnectionQueries, ThreadActions } from "./action.ts";
import type { Attachment, CaptureKind, Draft } from "./attachment.ts";
import type { ConnectionInput, ConnectionView, LinkState, ModelChoice } from "./connection.ts";
import type { Problem } from "./problem.ts";
import type { InputRequest, InputResponse, RunParams } from "./run.ts";
import type { ListedThread, MessageWindow, ThreadKey, ThreadSetup, ThreadState, WindowRequest } from "./thread.ts";

export const VIEW_PROTOCOL = "default";
export const APP_PORT = "app";
export const THREAD_PORT_PREFIX = "thread:";

export type ThreadRow = Omit<ListedThread, "id"> & { readonly id: ThreadKey };

/** An unsettled message. */
export type OutboxItem = {
  /** The message's id. */
  readonly id: string;
  readonly thread: ThreadKey;
  readonly threadTitle?: string;
  readonly state: "queued" | "held" | "sending";
  /** Why it is held or waits. */
  readonly problem?: Problem;
  /** The start of its text; `outbox/read` has all of it. */
  readonly preview: string;
  readonly attachments: number;
  readonly ts: number;
};

/** An item of "Needs you". `id` names the event, so it is announced once. */
export type Need = { readonly id: string; readonly thread: ThreadKey; readonly threadTitle?: string } & (
  | { readonly kind: "request"; readonly runId: string; readonly request: InputRequest }
  | { readonly kind: "failure"; readonly runId: string; readonly problem: Problem; readonly canContinue: boolean }
  | { readonly kind: "held"; readonly item: OutboxItem }
);

export type SearchHit = {
  readonly thread: ThreadKey;
  readonly title?: string;
  /** Absent when only the title matched. */
  readonly messageId?: string;
  readonly snippet?: string;
};

export type AppContext = {
  /** The rows of the thread list to mount; none without it. */
  readonly threads?: { readonly limit: number; readonly archived: boolean };
  /** "Needs you" is on screen in this view, so nothing in it needs a notification. */
  readonly showsNeeds?: boolean;
};

export type AppView = {
  readonly connections: readonly ConnectionView[];
  /** The thread that every panel shows and the context menu sends to. Absent only while there is no connection. */
  readonly current?: ThreadKey;
  /** Newest first. */
  readonly threads: readonly ThreadRow[];
  readonly moreThreads: boolean;
  readonly running: readonly ThreadRow[];
  readonly outbox: readonly OutboxItem[];
  readonly needs: readonly Need[];
  /** The tabs whose console errors and failed requests are being recorded. */
  readonly recording: readonly number[];
  /** Trouble with no better place to show, such as a full disk or a menu action that failed. */
  readonly problem?: Problem;
};

type Entry = { thread: ThreadKey; id: string };

export type AppCommands = {
  /** Tests without saving. */
  "connection/test"(params: ConnectionInput): { models?: readonly ModelChoice[] };
  /** Tests, then saves. `unsent-messages` if address or token change while messages wait and `unsent` is absent. */
  "connection/save"(params: ConnectionInput & { unsent?: "send" | "hold" }): { id: string };
  /** `unsent-messages` if any wait and `force` is not set. */
  "connection/remove"(params: { id: string; force?: boolean }): void;
  /** Looks for a hub, Ollama and LM Studio on this computer. */
  "connection/discover"(params: object): readonly ConnectionInput[];
  /** Begins pairing, and returns the code to compare. */
  "pairing/start"(params: { invitation: string }): { comparison: string; address: string };
  /** Waits for the operator's approval, then saves the hub. */
  "pairing/finish"(params: { name: string; allowInsecure?: boolean }): { id: string };
  "pairing/cancel"(params: object): void;
  /** Makes `key` current. It is not listed, nor made on its host, until its first message. */
  "thread/new"(params: { key: ThreadKey }): void;
  "thread/open"(params: { key: ThreadKey }): void;
  /** One piece of the file; ask again with `next` until it is absent. */
  "thread/export"(params: { key: ThreadKey; format: "markdown" | "json"; next?: string }): {
    text: string;
    next?: string;
  };
  /** One piece of an exported JSON file. The last piece imports it and returns the threads made. */
  "thread/import"(params: { text: string; last: boolean }): readonly ThreadKey[];
  search(params: { query: string }): readonly SearchHit[];
  "outbox/read"(params: Entry): { text: string };
  "outbox/hold"(params: Entry): void;
  "outbox/release"(params: Entry): void;
  "outbox/edit"(params: Entry & { text: string }): void;
  "outbox/remove"(params: Entry): void;
  "need/answer"(params: { id: string; response: InputResponse }): void;
  "need/continue"(params: { id: string }): void;
  "need/dismiss"(params: { id: string }): void;
  "console/record"(params: { tabId: number; on: boolean }): void;
  "problem/dismiss"(params: object): void;
} & {
  [Name in keyof ConnectionQueries as `connection/${Name}`]: (
    params: Parameters<ConnectionQueries[Name]>[0] & { id: string },
  ) => ReturnType<ConnectionQueries[Name]>;
} & {
  /** `thread/fork` also makes the copy current, with any returned text as its draft. */
  [Name in Exclude<keyof ThreadActions, "readFile"> as `thread/${Name}`]: (
    params: Parameters<ThreadActions[Name]>[0] & { key: ThreadKey },
  ) => ReturnType<ThreadActions[Name]>;
};

export type ThreadContext = {
  /** `FIRST_WINDOW` without it. */
  readonly window?: WindowRequest;
  /** The user can see this view, so its thread needs no notification. */
  readonly visible?: boolean;
};

export type ThreadView = ThreadState &
  MessageWindow & {
    readonly link: LinkState;
    /** Nothing has been sent to it yet, so its setup can still be chosen. */
    readonly fresh: boolean;
    /** Its host refused to make it. The next release or send tries again, with the draft's setup as it is then. */
    readonly unmade?: boolean;
    readonly archived?: boolean;
    /** The window that was asked for has not come from the host yet; what is shown is from the cache. */
    readonly loading: boolean;
    /** Apart from the confirmed state above. The view drops an item whose id is also in that. */
    readonly outbox: readonly OutboxItem[];
    readonly draft: Draft & { readonly setup?: ThreadSetup };
    /** The view that last wrote the draft's text, which should not take it back as news. */
    readonly draftBy?: string;
  };

/** Added by a view to each run command. It offers the same id again after a dead port. */
export type Offer = {
  /** The message's id, if the command carries a message. */
  readonly offerId: string;
  readonly instanceId?: string;
  /** The message is the draft, which the same write consumes. */
  readonly fromDraft?: boolean;
};

/** A run command is answered once it is in the outbox, on disk. */
export type ThreadCommands = { [Method in keyof RunParams]: (params: RunParams[Method] & Offer) => void } & {
  /** Takes a queued message off its host and into the draft. */
  "queue/take-back"(params: { messageId: string } & Offer): void;
  "draft/write"(params: { by: string; text?: string; setup?: ThreadSetup }): void;
  /** Stores a `data:` URL and adds it to the draft. */
  "draft/attach"(params: Pick<Attachment, "kind" | "name"> & { dataUrl: string }): void;
  /** Reads the tab and adds the result to the draft. */
  "draft/capture"(params: { kind: Exclude<CaptureKind, "image">; tabId: number }): void;
  "draft/detach"(params: { id: string }): void;
  /** The `data:` URL of a file part or an attachment. It never fetches from another server. */
  "file/read"(params: { url: string }): string;
  reconnect(params: object): void;
};

/** The launcher's runtime message, from one of the extension's own pages: save this connection, by its `id`. */
export type Provision = { readonly provision: ConnectionInput & { readonly id: string } };

/** The answer to a `Provision`. */
export type Provisioned = { readonly problem?: Problem };
