import { execFileSync, spawn } from "node:child_process";
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "@playwright/test";
import { launch } from "../support/launcher.ts";
import { plainEnv } from "../support/node-host.ts";
import { end, printed, ROOT, scratchFolder } from "../support/process.ts";

const { exports, devDependencies } = JSON.parse(readFileSync(join(ROOT, "package.json"), "utf8"));

/** The optional peer is left out, so every other entry is shown to work without it. */
const ENTRIES = Object.keys(exports).flatMap((path) => (path === "./rivet" ? [] : `sidewire${path.slice(1)}`));

const PROGRAM = `${ENTRIES.map((entry, index) => `import * as entry${index} from "${entry}";`).join("\n")}
import { StatewireClient } from "sidewire/statewire";
import { createMockTransport, settle } from "sidewire/testing";

const client = new StatewireClient({ transport: createMockTransport({ count: 7 }).transport });
await settle();
const count: number | undefined = client.state?.count;
// @ts-expect-error The state has a type, which is not \`any\`.
client.state?.missing;
console.log(String(count), String([${ENTRIES.map((_, index) => `entry${index}`)}].every((entry) => Object.keys(entry).length > 0)));
client.dispose();
`;

const run = (cwd, program, ...args) => execFileSync(program, args, { cwd, encoding: "utf8", stdio: "pipe" }).trim();

const SOURCES = {
  "npm pack": (folder) => join(folder, run(ROOT, "npm", "pack", "--pack-destination", folder).split("\n").at(-1)),
  "a git URL": () => `git+${pathToFileURL(ROOT)}#${run(ROOT, "git", "rev-parse", "HEAD")}`,
};

for (const [name, sourceIn] of Object.entries(SOURCES)) {
  test(`installed from ${name}, the command and the library work`, async () => {
    const folder = scratchFolder("package");
    const command = join(folder, "node_modules/.bin/sidewire");
    let launcher;
    let host;
    try {
      writeFileSync(join(folder, "package.json"), JSON.stringify({ type: "module", private: true }));
      run(folder, "npm", "install", sourceIn(folder), `@types/node@${devDependencies["@types/node"]}`);

      writeFileSync(join(folder, "program.ts"), PROGRAM);
      const strictly = ["--strict", "--skipLibCheck", "--module", "nodenext", "--types", "node"];
      run(folder, join(ROOT, "node_modules/.bin/tsc"), ...strictly, "program.ts");
      expect(run(folder, process.execPath, "program.js")).toBe("7 true");

      host = spawn(command, ["host", "--port", "0", "--data", "host"], { cwd: folder, env: plainEnv() });
      const [root] = await printed(host, /http:\/\/127\.0\.0\.1:\d+/);
      expect(await (await fetch(root)).json()).toMatchObject({ threads: "/threads" });

      launcher = launch([command], { data: join(folder, "data"), cwd: folder });
      const panel = await launcher.panel;
      await panel.send("Hello");
      await expect(panel.replies).toContainText(/scripted/i);
    } finally {
      await launcher?.stop();
      await end(host);
      rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
    }
  });
}
