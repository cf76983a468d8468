import { beginPairing, type Pairing } from "../../../appwire/pairing.ts";
import { systemRuntime } from "../../../io/runtime.ts";
import { mendHeaders } from "../header-rule.ts";

/** Throws `pairing-failed` unless the text holds an invitation. `finish` needs the host permission for `address`. */
export function startPairing(invitation: string): Pairing {
  const pairing = beginPairing(invitation, { runtime: systemRuntime, fetch });
  return {
    ...pairing,
    async finish(signal) {
      const done = new AbortController();
      try {
        // A hub refuses a claim that has an Origin.
        await mendHeaders({ url: pairing.address, type: "xmlhttprequest" }, done.signal);
        return await pairing.finish(signal);
      } finally {
        done.abort();
      }
    },
  };
}
