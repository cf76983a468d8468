import { expect, test } from "vitest";
import { bearerGate, refusalOf } from "../../../lib/hosts/bearer.ts";

const statusFor = async (authorization) => (await refusalOf(bearerGate("abab"), { authorization }))?.status;

test.each(["Bearer abab", "bearer  abab"])("%s is admitted", async (header) => {
  expect(await statusFor(header)).toBeUndefined();
});

test.each([undefined, "Bearer ", "abab", "Bearer ab", "Bearer ababab", "Bearer abaB"])(
  "%s is refused",
  async (header) => {
    expect(await statusFor(header)).toBe(401);
  },
);
