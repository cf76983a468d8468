import { existsSync, readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";

const FIXTURES = fileURLToPath(new URL("../../../shared/fixtures/", import.meta.url));

/** Recorded third-party traffic lives beside the checkout. Use with `describe.skipIf(!hasFixtures)`. */
export const hasFixtures = existsSync(FIXTURES);

export const readFixture = (path) => readFileSync(FIXTURES + path, "utf8");

export const readFixtureLines = (path) =>
  readFixture(path)
    .split("\n")
    .filter(Boolean)
    .map((line) => JSON.parse(line));
