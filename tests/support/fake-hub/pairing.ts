import { createHash } from "node:crypto";
import nacl from "tweetnacl";

const SECRET = Buffer.alloc(24, 7);

const bytes = (...parts) => Buffer.concat(parts.map((part) => Buffer.from(part)));
const header = ({ flags = 0, host, port }) => [flags, port >> 8, port & 255, host.length, 4];

export const invitationTo = (hub, tail = "") =>
  `EVENER-INVITE1:${bytes("EVI1", header(hub), hub.secret ?? SECRET, hub.host, "/rpc", tail).toString("hex")}`;

/** The code that the operator sees beside a claim. */
export function comparisonOf({ publicKey }) {
  const digest = createHash("sha512").update(bytes("evener-pairing-v1", SECRET, Buffer.from(publicKey, "hex")));
  return digest.digest("hex").slice(0, 32).match(/.{4}/g).join("-");
}

/** The answer to a claim that the operator has approved. */
export function approval({ publicKey }, hub, sender = nacl.box.keyPair()) {
  const nonce = nacl.randomBytes(24);
  const plain = bytes([1], header(hub), [0, hub.token.length], hub.host, "/rpc", hub.token);
  const sealed = nacl.box(plain, nonce, Buffer.from(publicKey, "hex"), sender.secretKey);
  const envelope = bytes("EVP1", SECRET.subarray(0, 8), sender.publicKey, nonce, sealed).toString("hex");
  return { state: "approved", envelope };
}
