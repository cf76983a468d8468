import { accessSync, constants } from "node:fs";
import { homedir } from "node:os";
import { delimiter, join } from "node:path";

const COMMANDS = [
  "google-chrome",
  "google-chrome-stable",
  "chromium",
  "chromium-browser",
  "microsoft-edge",
  "microsoft-edge-stable",
];
const MAC_APPS = ["Google Chrome", "Chromium", "Microsoft Edge"];
const WINDOWS_PROGRAMS = [
  "Google/Chrome/Application/chrome.exe",
  "Chromium/Application/chrome.exe",
  "Microsoft/Edge/Application/msedge.exe",
];

export const NO_BROWSER =
  "No Chrome, Chromium or Edge was found. Install one (on Debian: sudo apt-get install chromium), " +
  "or set SIDEWIRE_BROWSER to the path of its program.";

function isProgram(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}

const within = (folders: (string | undefined)[], names: string[]) =>
  names.flatMap((name) => folders.flatMap((folder) => (folder ? [join(folder, name)] : [])));

/** The browser that `SIDEWIRE_BROWSER` names, else the first one installed. */
export function findBrowser(env: NodeJS.ProcessEnv = process.env): string | undefined {
  const onPath = (names: string[]) => within(env.PATH?.split(delimiter) ?? [], names);
  const named = env.SIDEWIRE_BROWSER?.trim();
  if (named) {
    const found = [named, ...onPath([named])].find(isProgram);
    if (!found) throw new Error(`SIDEWIRE_BROWSER is ${named}, which is not a program.`);
    return found;
  }
  return [
    ...onPath(COMMANDS),
    ...within(
      ["/Applications", join(homedir(), "Applications")],
      MAC_APPS.map((app) => `${app}.app/Contents/MacOS/${app}`),
    ),
    ...within([env.PROGRAMFILES, env["PROGRAMFILES(X86)"], env.LOCALAPPDATA], WINDOWS_PROGRAMS),
  ].find(isProgram);
}

/** Flags for a profile of our own. Chromium refuses to start as root with its sandbox on. */
export function profileFlags(profile: string): string[] {
  return [
    `--user-data-dir=${profile}`,
    "--no-first-run",
    "--no-default-browser-check",
    ...(process.getuid?.() === 0 ? ["--no-sandbox"] : []),
  ];
}
