import { spawnSync } from "node:child_process";
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { ROOT } from "../../support/process.ts";

const FOLDER = join(ROOT, ".cache/manual");
const EXAMPLES = join(ROOT, "examples");
const read = (path) => readFileSync(join(ROOT, path), "utf8");
const run = (...args) => spawnSync(process.execPath, args, { cwd: FOLDER, encoding: "utf8" });

/** Writes out each example in the manual that imports the package. */
beforeAll(() => {
  rmSync(FOLDER, { recursive: true, force: true });
  mkdirSync(FOLDER, { recursive: true });
  for (const page of readdirSync(join(ROOT, "docs")).filter((name) => name.endsWith(".md"))) {
    [...read(`docs/${page}`).matchAll(/```(tsx?)\n(.*?)```/gs)].forEach(([, extension, code], index) => {
      if (code.includes('from "sidewire/')) writeFileSync(join(FOLDER, `${page}.${index}.${extension}`), code);
    });
  }
  const include = [".", EXAMPLES, join(import.meta.dirname, "programs")];
  writeFileSync(join(FOLDER, "tsconfig.json"), JSON.stringify({ extends: join(EXAMPLES, "tsconfig.json"), include }));
});

test("the manual's examples, examples/ and a user's programs compile against the package's entries", () => {
  expect(run(join(ROOT, "node_modules/typescript/bin/tsc"))).toMatchObject({ stdout: "", stderr: "", status: 0 });
});

test("the index's example runs, and leaves nothing open", () => {
  const hook = join(ROOT, "tests/support/from-source.ts");
  expect(run("--import", hook, "library.md.0.ts")).toMatchObject({ stdout: "{ count: 1 }\n", stderr: "", status: 0 });
});

test("the index lists every entry, and only names that the entry exports", () => {
  const rows = [...read("docs/library.md").matchAll(/^\| `sidewire\/([\w-]+)` \|[^|]*\|([^|]*)\|/gm)];
  expect(rows.map(([, entry]) => `./${entry}`).sort()).toEqual(
    Object.keys(JSON.parse(read("package.json")).exports).sort(),
  );
  for (const [, entry, names] of rows) {
    const exported = read(`lib/exports/${entry}.ts`).split(/\W+/);
    expect(exported).toEqual(expect.arrayContaining(names.match(/(?<=`)\w+(?=`)/g)));
  }
});
