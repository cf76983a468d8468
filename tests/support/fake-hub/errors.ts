/** An error response. */
export class Refusal extends Error {
  constructor(code, evenerErrorInfo, message, data = {}) {
    super(message);
    this.wire = { code, message, data: { evenerErrorInfo, ...data } };
  }
}

const notAccepted = (retryDisposition, cause) => ({ mutationOutcome: "notAccepted", retryDisposition, cause });

export const invalid = (message) => new Refusal(-32602, "invalidParams", message);
export const conflict = (message, cause) => new Refusal(-32013, "conflict", message, notAccepted("none", cause));
export const unavailable = (ref) => new Refusal(-32014, "sessionUnavailable", `thread not found: ${ref}`);
export const backpressure = () =>
  new Refusal(-32014, "connectionBackpressure", "queue is full", notAccepted("automatic", "queueSaturated"));
export const deleted = () =>
  new Refusal(-32014, "actionUnavailable", "session was deleted", {
    mutationOutcome: "targetDeleted",
    retryDisposition: "none",
  });
export const outcomeUnknown = () =>
  new Refusal(-32603, "mutationOutcomeUnknown", "journal is unavailable", {
    mutationOutcome: "unknown",
    retryDisposition: "blocked",
    cause: "persistenceUnavailable",
  });
export const rebuilding = () =>
  new Refusal(-32014, "transcriptIndexRebuilding", "index is rebuilding", { retryDisposition: "automatic" });
