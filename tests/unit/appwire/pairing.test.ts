import { createHash } from "node:crypto";
import nacl from "tweetnacl";
import { expect, test } from "vitest";
import { beginPairing } from "../../../lib/appwire/pairing.ts";
import { FakeRuntime } from "../../support/fake-runtime.ts";

const SECRET = Buffer.alloc(24, 7);
const bytes = (...parts) => Buffer.concat(parts.map((part) => Buffer.from(part)));
const header = ({ flags = 2, host = "hub.test" }) => [flags, 0x23, 0xdc, host.length, 4];
const invitation = (fields = {}, tail = "") =>
  `EVENER-INVITE1:${bytes("EVI1", header(fields), SECRET, fields.host ?? "hub.test", "/rpc", tail).toString("hex")}`;

function envelope(claim, { host = "hub.test", sender = nacl.box.keyPair() } = {}) {
  const nonce = nacl.randomBytes(24);
  const plain = bytes([1], header({ host }), [0, 5], host, "/rpc", "token");
  const sealed = nacl.box(plain, nonce, Buffer.from(claim.publicKey, "hex"), sender.secretKey);
  return bytes("EVP1", SECRET.subarray(0, 8), sender.publicKey, nonce, sealed).toString("hex");
}

/** Pairs with a hub that says `pending` twice, and then what `verdict` returns. */
async function pair(verdict, pasted = invitation()) {
  const runtime = new FakeRuntime();
  const claims = [];
  const fetch = async (url, { body }) => {
    const claim = JSON.parse(body);
    const answer = claims.push({ url, at: runtime.now(), ...claim }) < 3 ? { state: "pending" } : verdict(claim);
    return { ok: true, json: async () => answer };
  };
  const pairing = beginPairing(pasted, { runtime, fetch });
  const outcome = pairing.finish(new AbortController().signal).catch((error) => error.problem);
  await runtime.advance(5000);
  return { pairing, claims, outcome: await outcome };
}

test("an approved claim gives the token, and the code is that of its own key", async () => {
  const wrapped = ` ${invitation().replace(/.{40}/g, "$&\n")} `;
  const { pairing, claims, outcome } = await pair(
    (claim) => ({ state: "approved", envelope: envelope(claim) }),
    wrapped,
  );
  const digest = createHash("sha512").update(
    bytes("evener-pairing-v1", SECRET, Buffer.from(claims[0].publicKey, "hex")),
  );
  expect(pairing.comparison.split("-")).toEqual(digest.digest("hex").slice(0, 32).match(/.{4}/g));
  expect(claims[2]).toEqual({ ...claims[0], url: "https://hub.test:9180/api/device-pairing", at: claims[0].at + 2000 });
  expect(outcome).toBe("token");
});

test.each([
  ["a rejection", () => ({ state: "rejected" })],
  ["another hub's address", (claim) => ({ state: "approved", envelope: envelope(claim, { host: "bub.test" }) })],
  ["a damaged envelope", (claim) => ({ state: "approved", envelope: `${envelope(claim)}00` })],
  ["no envelope", () => ({ state: "approved" })],
  [
    "a key that makes the shared secret zero",
    () => {
      const sender = { publicKey: new Uint8Array(32), secretKey: nacl.randomBytes(32) };
      return { state: "approved", envelope: envelope({ publicKey: "00".repeat(32) }, { sender }) };
    },
  ],
])("%s fails", async (_, verdict) => {
  expect((await pair(verdict)).outcome.code).toBe("pairing-failed");
});

test.each([invitation({ flags: 4 }), invitation({}, "x"), invitation().slice(0, -3), invitation({ host: "a@b" }), ""])(
  "a bad invitation is refused (%#)",
  (pasted) => {
    expect(() => beginPairing(pasted, {})).toThrow("pairing-failed");
  },
);
