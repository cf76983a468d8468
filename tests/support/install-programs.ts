/** Installs the programs that the browser tests drive, where apt can, and otherwise says how. */
import { execFileSync, spawnSync } from "node:child_process";
import { findBrowser } from "../../lib/cli/launch/find-browser.ts";
import { hasProgram } from "./process.ts";

const LINUX_PROGRAMS = { Xvfb: "xvfb", xdotool: "xdotool", "firefox-esr": "firefox-esr" };

const missing = [
  ...(findBrowser() ? [] : ["chromium"]),
  ...Object.entries(process.platform === "linux" ? LINUX_PROGRAMS : {})
    .filter(([program]) => !hasProgram(program))
    .map(([, name]) => name),
];

function apt(...args) {
  const command = [...(process.getuid() === 0 ? [] : ["sudo", "-n"]), "apt-get", "-qq", ...args];
  execFileSync(command[0], command.slice(1), {
    stdio: "inherit",
    env: { ...process.env, DEBIAN_FRONTEND: "noninteractive" },
  });
}

if (missing.length > 0) {
  if (hasProgram("apt-get") && (process.getuid() === 0 || spawnSync("sudo", ["-n", "true"]).status === 0)) {
    apt("update");
    // One at a time, since a distribution may lack one.
    for (const name of missing) {
      try {
        apt("install", "-y", name);
      } catch {
        console.warn(`apt-get could not install ${name}.`);
      }
    }
  } else {
    console.warn(
      `Tests that need ${missing.join(", ")} cannot run. On Debian: sudo apt-get install ${missing.join(" ")}`,
    );
  }
  if (!findBrowser()) {
    console.error("The tests need Chrome, Chromium or Edge: install one, or set SIDEWIRE_BROWSER to its path.");
    process.exit(1);
  }
}
