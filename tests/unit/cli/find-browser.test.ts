import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { findBrowser } from "../../../lib/cli/launch/find-browser.ts";
import { scratchFolder } from "../../support/process.ts";

const PATH = scratchFolder("path");
const program = (name, mode = 0o755) => {
  writeFileSync(join(PATH, name), "", { mode });
  return join(PATH, name);
};
const [edge, other] = [program("microsoft-edge"), program("my browser"), program("google-chrome", 0o644)];

afterAll(() => rmSync(PATH, { recursive: true }));

test("takes the first browser on the PATH that can be run", () => {
  expect(findBrowser({ PATH })).toBe(edge);
});

test("prefers the one that the environment names, by path or by name", () => {
  expect(findBrowser({ PATH, SIDEWIRE_BROWSER: ` ${other}\n` })).toBe(other);
  expect(findBrowser({ PATH, SIDEWIRE_BROWSER: "my browser" })).toBe(other);
});

test("does not pass over a name that is wrong", () => {
  expect(() => findBrowser({ PATH, SIDEWIRE_BROWSER: "chrom" })).toThrow("SIDEWIRE_BROWSER is chrom, which is not");
});
