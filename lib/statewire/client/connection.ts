export type RetryCause = "dropped" | "reconnect" | "error" | "unauthorized";

export type StopReason = "gone" | "forbidden" | "unauthorized" | "protocol-error" | "storage-error";

export type ConnectionState =
  | { readonly status: "standby"; readonly reason: "deferred" | "idle"; readonly degraded: false }
  | { readonly status: "connecting"; readonly degraded: false }
  | { readonly status: "connected"; readonly degraded: false }
  /** All but `attempt` are there during the wait, and not during the dial. */
  | {
      readonly status: "retrying";
      readonly degraded: true;
      readonly attempt: number;
      readonly cause?: RetryCause;
      readonly code?: string;
      readonly nextRetryAt?: number;
      readonly lastError?: string;
      readonly message?: string;
    }
  | {
      readonly status: "stopped";
      readonly degraded: true;
      readonly reason: StopReason;
      readonly code?: string;
      readonly message?: string;
      readonly payload?: unknown;
    };

export const CONNECTING = { status: "connecting", degraded: false } as const;
export const CONNECTED = { status: "connected", degraded: false } as const;
const DEFERRED = { status: "standby", reason: "deferred", degraded: false } as const;

export const initialState = (deferred = false): ConnectionState => (deferred ? DEFERRED : CONNECTING);

/** `return`: the device or the page is back, and a connection from before may be dead. `focus`: any lesser sign. */
export type Wake = "return" | "focus";

export const errorText = (error: unknown): string => (error instanceof Error ? error.message : String(error));
