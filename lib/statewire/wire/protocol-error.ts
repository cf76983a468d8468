/** The peer broke the wire's rules. It ends that attach and no other. */
export class ProtocolError extends Error {
  override readonly name = "ProtocolError";
}

export function check(condition: unknown, message: string): asserts condition {
  if (!condition) throw new ProtocolError(message);
}
