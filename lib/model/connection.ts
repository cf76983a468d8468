import type { Problem } from "./problem.ts";

export const CONNECTION_KINDS = ["evener", "statewire", "openai", "ollama", "anthropic"] as const;

export type ConnectionKind = (typeof CONNECTION_KINDS)[number];

/** The options form as typed. */
export type ConnectionInput = {
  /** Set when editing. */
  readonly id?: string;
  readonly kind: ConnectionKind;
  readonly name: string;
  readonly address: string;
  /** When editing, absent keeps the stored token, as long as the address keeps its origin. */
  readonly token?: string;
  readonly model?: string;
  /** Consent to an unencrypted hub that is not on this computer. */
  readonly allowInsecure?: boolean;
  /** Stays connected with every view closed, to tell when an agent needs the user. */
  readonly watch?: boolean;
};

/** A tested connection. Only the worker sees it. */
export type Connection = ConnectionInput & {
  readonly id: string;
  /** The canonical http(s) base URL. */
  readonly address: string;
  readonly token: string;
};

/** A `standby` link is closed only because nothing needs it. */
export type LinkState =
  | { readonly status: "standby" | "connecting" | "connected" }
  | { readonly status: "retrying" | "stopped"; readonly problem: Problem };

export type ModelChoice = {
  readonly id: string;
  readonly name?: string;
  /** Its levels of reasoning effort. */
  readonly efforts?: readonly string[];
};

/** What a new thread on a connection can be given. `folder` is then required. */
export type SetupField = "folder" | "model" | "effort" | "system";

/** A connection as a view sees it: without its token. */
export type ConnectionView = Omit<Connection, "token"> & {
  readonly hasToken: boolean;
  readonly link: LinkState;
  readonly setup: readonly SetupField[];
};
