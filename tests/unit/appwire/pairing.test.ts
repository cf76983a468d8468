import nacl from "tweetnacl";
import { expect, test } from "vitest";
import { beginPairing } from "../../../lib/appwire/pairing.ts";
import { approval, comparisonOf, invitationTo } from "../../support/fake-hub/pairing.ts";
import { FakeRuntime } from "../../support/fake-runtime.ts";

const HUB = { flags: 2, host: "hub.test", port: 9180, token: "token" };
const invitation = (fields = {}, tail = "") => invitationTo({ ...HUB, ...fields }, tail);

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
  const { pairing, claims, outcome } = await pair((claim) => approval(claim, HUB), wrapped);
  expect(pairing.comparison).toBe(comparisonOf(claims[0]));
  expect(claims[2]).toEqual({ ...claims[0], url: "https://hub.test:9180/api/device-pairing", at: claims[0].at + 2000 });
  expect(outcome).toBe("token");
});

test.each([
  ["a rejection", () => ({ state: "rejected" })],
  ["another hub's address", (claim) => approval(claim, { ...HUB, host: "bub.test" })],
  ["a damaged envelope", (claim) => ({ state: "approved", envelope: `${approval(claim, HUB).envelope}00` })],
  ["no envelope", () => ({ state: "approved" })],
  [
    "a key that makes the shared secret zero",
    () => {
      const sender = { publicKey: new Uint8Array(32), secretKey: nacl.randomBytes(32) };
      return approval({ publicKey: "00".repeat(32) }, HUB, sender);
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
