/** A Statewire session's connection, in the words of the one model. */
import type { ThreadList } from "../../../model/backend.ts";
import type { LinkState } from "../../../model/connection.ts";
import { fieldsOf } from "../../../model/fields.ts";
import { type Problem, ProblemError } from "../../../model/problem.ts";
import { Cell } from "../../../model/watchable.ts";
import type { SendFailure } from "../../../outbox/record.ts";
import type { ConnectionState } from "../../../statewire/client/connection.ts";
import type { Session } from "../../../statewire/client/session.ts";
import { share } from "../../../statewire/wire/diff.ts";

const CODES = {
  unauthorized: "token-refused",
  forbidden: "token-refused",
  gone: "thread-gone",
  "storage-error": "storage-full",
} as const;

function linkStateOf(connection: ConnectionState): LinkState {
  if (connection.status === "retrying") {
    const isSecondChance = connection.cause === "unauthorized";
    return isSecondChance ? { status: "connecting" } : { status: "retrying", problem: { code: "unreachable" } };
  }
  if (connection.status !== "stopped") return { status: connection.status };
  const { reason, code, message: detail } = connection;
  if (reason !== "protocol-error") return { status: "stopped", problem: { code: CODES[reason] } };
  if (code === "unsupported-protocol") return { status: "stopped", problem: { code: "wrong-server", detail } };
  return { status: "stopped", problem: { code: code === "unsupported-version" ? "version-mismatch" : reason, detail } };
}

/** `read` runs first after each packet, so that whoever hears of the connection finds its state there. */
export function linkOf(session: Session, read?: () => void): Omit<ThreadList, "threads"> {
  let connection = session.connection;
  const link = new Cell(linkStateOf(connection));
  session.subscribe(() => {
    read?.();
    if (session.connection === connection) return;
    connection = session.connection;
    // A redial has no cause of its own: it stays what the wait before it was.
    if (connection.status === "retrying" && !connection.cause) return;
    link.set(share(link.get(), linkStateOf(connection)));
  });
  return { link, reconnect: session.reconnect };
}

/** Resolves once the session has its hello, and fails as soon as a dial has. */
export function greeted(session: Session): Promise<void> {
  const { link } = linkOf(session);
  return new Promise((resolve, reject) => {
    link.subscribe(() => {
      const state = link.get();
      if (state.status === "connected") resolve();
      else if ("problem" in state) reject(new ProblemError(state.problem.code, state.problem.detail));
    });
  });
}

/** The runs dialect gives its reason in the payload, and everything else in `code`. */
export function reasonOf(failure: SendFailure): string | undefined {
  if (failure.fate !== "rejected") return undefined;
  const { reason } = fieldsOf(failure.payload);
  return typeof reason === "string" ? reason : failure.code;
}

export function problemFor(failure: SendFailure): Problem {
  if (failure.fate !== "rejected")
    return { code: "outcome-unknown", ...("message" in failure && { detail: failure.message }) };
  const reason = reasonOf(failure);
  const detail = failure.message ?? reason;
  return { code: reason === "capability-missing" || reason === "unknown-command" ? "unsupported" : "refused", detail };
}
