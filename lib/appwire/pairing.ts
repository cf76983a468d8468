/** Device pairing: the hub's token, sealed to a key that its operator approved. */
import nacl from "tweetnacl";
import { delay, type Runtime } from "../io/runtime.ts";
import { ProblemError } from "../model/problem.ts";

const POLL_MS = 1000;
const INVITATION_LIFE_MS = 10 * 60_000;
const SECRET_BYTES = 24;
const TLS_FLAG = 2;
const KNOWN_FLAGS = 3;

export type Pairing = {
  /** The hub's http(s) base URL. */
  readonly address: string;
  /** The code that the operator must see beside this device's claim. */
  readonly comparison: string;
  /** Claims the invitation, waits for the operator, and returns the token. */
  finish(signal: AbortSignal): Promise<string>;
};

type Invitation = {
  readonly address: string;
  readonly secret: Uint8Array;
  /** Flags, port and the two lengths; then host and path. The envelope must repeat both. */
  readonly header: Uint8Array;
  readonly location: Uint8Array;
};

const encode = (text: string) => new TextEncoder().encode(text);
const decode = (bytes: Uint8Array) => new TextDecoder().decode(bytes);
const failure = (detail: string) => new ProblemError("pairing-failed", detail);
const fromHex = (text: string) => (/^(?:[\da-f]{2})+$/i.test(text) ? Uint8Array.fromHex(text) : new Uint8Array());
const uint16 = (bytes: Uint8Array, at: number) => (bytes[at] ?? 0) * 256 + (bytes[at + 1] ?? 0);

function parseInvitation(pasted: string): Invitation {
  const bytes = fromHex(/EVENER-INVITE1:([\da-f]+)/i.exec(pasted.replace(/\s/g, ""))?.[1] ?? "");
  const header = bytes.subarray(4, 9);
  const [flags = 0, , , hostLength = 0, pathLength = 0] = header;
  const location = bytes.subarray(9 + SECRET_BYTES);
  const host = decode(location.subarray(0, hostLength));
  const name = host.includes(":") && !host.startsWith("[") ? `[${host}]` : host;
  const address = `${flags & TLS_FLAG ? "https" : "http"}://${name}:${uint16(header, 1)}`;
  const isValid =
    decode(bytes.subarray(0, 4)) === "EVI1" &&
    flags <= KNOWN_FLAGS &&
    location.length === hostLength + pathLength &&
    decode(location.subarray(hostLength)) === "/rpc" &&
    /^[\w.:[\]-]+$/.test(host) &&
    URL.canParse(address);
  if (!isValid) throw failure("not a whole invitation");
  return { address: new URL(address).origin, secret: bytes.subarray(9, 9 + SECRET_BYTES), header, location };
}

function openEnvelope(envelope: Uint8Array, { secret, header, location }: Invitation, secretKey: Uint8Array): string {
  const [sender, nonce, sealed] = [envelope.subarray(12, 44), envelope.subarray(44, 68), envelope.subarray(68)];
  const isOurs =
    sealed.length > 0 &&
    nacl.verify(envelope.subarray(0, 12), Uint8Array.of(...encode("EVP1"), ...secret.subarray(0, 8))) &&
    nacl.scalarMult(secretKey, sender).some(Boolean);
  const plain = isOurs && nacl.box.open(sealed, nonce, sender, secretKey);
  if (!plain) throw failure("the answer was not sealed for this device");
  const token = decode(plain.subarray(8 + location.length));
  const isValid =
    nacl.verify(plain.subarray(0, 6), Uint8Array.of(1, ...header)) &&
    nacl.verify(plain.subarray(8, 8 + location.length), location) &&
    uint16(plain, 6) === token.length &&
    /^[\x21-\x7e]{1,511}$/.test(token);
  if (!isValid) throw failure("the answer does not match the invitation");
  return token;
}

/** Reads a pasted invitation and makes a throwaway key. Nothing is sent before `finish`. */
export function beginPairing(
  pasted: string,
  { runtime, fetch }: { runtime: Runtime; fetch: typeof globalThis.fetch },
): Pairing {
  const invitation = parseInvitation(pasted);
  const { publicKey, secretKey } = nacl.box.keyPair();
  const digest = nacl.hash(Uint8Array.of(...encode("evener-pairing-v1"), ...invitation.secret, ...publicKey));
  const claim = { invitation: invitation.secret.toHex(), publicKey: publicKey.toHex(), client: "Sidewire" };

  async function poll(signal: AbortSignal): Promise<{ state?: string; envelope?: string }> {
    const response = await fetch(`${invitation.address}/api/device-pairing`, {
      method: "POST",
      headers: { "content-type": "application/json" },
      body: JSON.stringify(claim),
      credentials: "omit",
      redirect: "manual",
      signal,
    }).catch(() => {
      signal.throwIfAborted();
      throw new ProblemError("unreachable");
    });
    if (!response.ok) throw failure(`HTTP ${response.status}`);
    return response.json().catch(() => ({}));
  }

  return {
    address: invitation.address,
    comparison: digest
      .subarray(0, 16)
      .toHex()
      .replace(/.{4}(?!$)/g, "$&-"),
    async finish(signal) {
      for (let waitedMs = 0; waitedMs < INVITATION_LIFE_MS; waitedMs += POLL_MS) {
        const { state, envelope = "" } = await poll(signal);
        if (state === "approved") return openEnvelope(fromHex(envelope), invitation, secretKey);
        if (state !== "pending") throw failure(state ?? "not a hub's answer");
        await delay(runtime, POLL_MS, signal);
      }
      throw failure("expired");
    },
  };
}
