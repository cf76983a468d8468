/** Thrown by a handler to refuse its command on purpose. The client gets `rejected`, with these fields. */
export class StatewireReject extends Error {
  override readonly name = "StatewireReject";
  readonly payload?: unknown;
  readonly code?: string;

  constructor(message: string, options: { payload?: unknown; code?: string } = {}) {
    super(message);
    this.payload = options.payload;
    this.code = options.code;
  }
}
