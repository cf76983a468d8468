import type { AttachmentAdapter, FeedbackAdapter, SpeechSynthesisAdapter } from "@assistant-ui/core";
import type { ResourceElement } from "@assistant-ui/tap";
import type { ConnectionState } from "../../statewire/client/connection.ts";
import type * as client from "../../statewire/client/public/types.ts";
import type { Command, InputRequestState, Runs } from "./dialect.ts";
import type { ComposerStorage, ConvertedState, StopPayload, ThreadStatus } from "./types.ts";

// biome-ignore lint/suspicious/noExplicitAny: a thread takes a transport with any commands.
export type AnyCommands = Record<string, (...args: any[]) => unknown>;

type ClientOptions<T> = client.Options<T | undefined, AnyCommands>;
type Helpers = client.Helpers<unknown>;

// biome-ignore lint/suspicious/noExplicitAny: as above.
export type Transport<T> = ResourceElement<client.Statewire<T | undefined, any>>;

export type ConnectionMetadata = Pick<Helpers, "documents" | "invoke"> & {
  readonly pendingCommands: Command[];
  readonly isSending: boolean;
  readonly connection: ConnectionState;
  readonly runs: Runs;
  /** A new map whenever a document changes. */
  readonly mounted: NonNullable<Helpers["documents"]>["mounted"];
};

export type StateConverter<T> = (state: T, connectionMetadata: ConnectionMetadata) => ConvertedState;

export type Options<T> = Pick<
  ClientOptions<T>,
  "offers" | "optimistic" | "materialize" | "onCommandChange" | "onStateChange" | "onConnectionChange"
> & {
  transport: Transport<T>;
  /** Stands in until the attach. Without `runs` in it, the thread is loading until then. */
  initialState: T;
  converter: StateConverter<T>;
  /** Mirrors the ambient model context to the host. */
  contextSync?: "command-send";
  stopPayload?: () => StopPayload;
  onError?: (error: Error) => void;
  capabilities?: { edit?: boolean; continue?: boolean; reload?: boolean; unstable_switchBranch?: boolean };
  storage?: ClientOptions<T>["storage"] & { composer?: ResourceElement<ComposerStorage> };
  adapters?: { attachments?: AttachmentAdapter; speech?: SpeechSynthesisAdapter; feedback?: FeedbackAdapter };
};

export const symbolStatewireExtras = Symbol("statewire extras");

export type Extras = Pick<Helpers, "documents" | "invoke" | "isBusy" | "outbox" | "state"> & {
  readonly [symbolStatewireExtras]: true;
  readonly sendCommand: (command: Command) => Promise<unknown>;
  readonly reconnect: () => void;
  readonly connection: ConnectionState;
  readonly status: ThreadStatus;
  readonly inputRequests: readonly InputRequestState[];
  readonly runs: Runs;
};
