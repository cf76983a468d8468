import browser from "webextension-polyfill";
import { isInsecureHub, originsFor, parseAddress } from "../../lib/model/address.ts";
import type { ConnectionInput } from "../../lib/model/connection.ts";
import { ProblemError } from "../../lib/model/problem.ts";

type Target = Pick<ConnectionInput, "kind" | "address">;

/** Browsers show the prompt only inside a gesture, so call this before anything is awaited. */
export async function askForAccess({ kind, address }: Target): Promise<void> {
  const parsed = parseAddress(kind, address).address;
  const granted = await browser.permissions.request({ origins: originsFor(kind, parsed) });
  if (!granted) throw new ProblemError("permission-missing", new URL(parsed).host);
}

/** What a half-typed address amounts to, if anything. */
export function readAddress({ kind, address }: Target): ReturnType<typeof parseAddress> | undefined {
  try {
    return parseAddress(kind, address);
  } catch (error) {
    if (error instanceof ProblemError) return undefined;
    throw error;
  }
}

export function urlOf(target: Target): URL | undefined {
  const address = readAddress(target)?.address;
  return address ? new URL(address) : undefined;
}

export function needsConsent(target: Target): boolean {
  const address = readAddress(target)?.address;
  return address !== undefined && isInsecureHub(target.kind, address);
}
