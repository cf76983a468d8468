/** Checks every import of the source against the layering below. Biome finds cycles between files. */
import { readdirSync, readFileSync } from "node:fs";
import { dirname, join, normalize, sep } from "node:path";

/** What each folder may import. A folder names only earlier ones, so there is no cycle between folders. */
const ALLOWED = {
  model: [],
  outbox: [],
  io: [],
  capture: ["model"],
  statewire: ["io", "outbox"],
  appwire: ["model", "io", "outbox"],
  agent: ["model", "io", "statewire"],
  react: ["model", "io", "outbox", "statewire"],
  store: ["model", "io", "outbox", "statewire", "agent"],
  hosts: ["model", "io", "statewire", "agent"],
  worker: ["model", "io", "outbox", "capture", "statewire", "appwire", "agent", "store"],
  cli: ["model", "io", "agent", "hosts"],
  exports: ["model", "io", "outbox", "statewire", "appwire", "agent", "react", "hosts"],
  components: ["model", "react"],
  entrypoints: ["model", "io", "capture", "react", "worker", "components"],
};

const IMPORT = /(?:\bfrom|\bimport)\s*\(?\s*"((?:\.|[@~]{1,2}\/)[^"]*)"/g;

function folderOf(path) {
  const [top, inner] = normalize(path).split(sep);
  return top === "lib" ? inner : top;
}

const order = Object.keys(ALLOWED);
const faults = Object.entries(ALLOWED).flatMap(([folder, allowed], index) =>
  allowed.filter((other) => order.indexOf(other) >= index).map((other) => `${folder} may not be allowed ${other}`),
);

const files = ["lib", "components", "entrypoints"]
  .flatMap((top) => readdirSync(top, { recursive: true }).map((file) => join(top, file)))
  .filter((file) => /\.tsx?$/.test(file));

for (const file of files) {
  const folder = folderOf(file);
  if (!ALLOWED[folder]) faults.push(`${file} is in no known folder`);
  for (const [, specifier] of readFileSync(file, "utf8").matchAll(IMPORT)) {
    const target = folderOf(join(dirname(file), specifier));
    if (!specifier.startsWith(".")) faults.push(`${file} imports ${specifier} by an alias`);
    else if (target !== folder && !ALLOWED[folder]?.includes(target)) faults.push(`${file} imports ${specifier}`);
  }
}

console.log(faults.length ? faults.join("\n") : `The imports of ${files.length} files keep to the layers.`);
process.exitCode = faults.length ? 1 : 0;
