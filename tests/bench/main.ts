/** `npm run bench -- [suite[:column filter]]...`, such as `panel:hub` or `all`. */
import { cpus, totalmem } from "node:os";

const SUITES = {
  panel: () => import("./panel/thread.ts"),
  host: () => import("./host/hosts.ts"),
  replies: () => import("./panel/replies.ts"),
  scale: () => import("./panel/scale.ts"),
  search: () => import("./search/search.ts"),
  idle: () => import("./panel/idle.ts"),
};
const DEFAULT = ["panel:floor| 4$|20,000", "host"];

const asked = process.argv.slice(2).flatMap((name) => (name === "all" ? Object.keys(SUITES) : name));
const runs = (asked.length > 0 ? asked : DEFAULT).map((name) => name.split(":"));
const unknown = runs.find(([name]) => !Object.hasOwn(SUITES, name));
if (unknown) throw new Error(`There is no suite ${unknown[0]}. Choose from ${Object.keys(SUITES).join(", ")}, all.`);

console.log(`${cpus().length} x ${cpus()[0].model}, ${Math.round(totalmem() / 2 ** 30)} GB, Node ${process.version}`);
for (const [name, filter = ""] of runs) {
  const { run } = await SUITES[name]();
  await run(new RegExp(filter, "i"));
}
