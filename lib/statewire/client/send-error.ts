import type { SendFailure } from "../../outbox/record.ts";

/** What a command's promise rejects with. Only after `rejected` or `aborted` has the command certainly not run. */
export class StatewireSendError extends Error {
  override readonly name = "StatewireSendError";
  readonly failure: SendFailure;

  constructor(failure: SendFailure) {
    super(("message" in failure && failure.message) || `statewire: command ${failure.fate} (${failure.cause})`);
    this.failure = failure;
  }
}
