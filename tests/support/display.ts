import { spawn } from "node:child_process";
import { end, printed } from "./process.ts";

/** A virtual X display, for what a headless browser lacks: the real context menu and permission prompts. */
export async function startDisplay() {
  const child = spawn("Xvfb", ["-displayfd", "1", "-screen", "0", "1280x1000x24", "-nolisten", "tcp"], {
    stdio: ["ignore", "pipe", "ignore"],
  });
  const [number] = await printed(child, /^\d+(?=\n)/);
  return { name: `:${number}`, stop: () => end(child) };
}
