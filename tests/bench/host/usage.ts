/** What a process has used, from Linux's /proc. */
import { readdirSync, readFileSync } from "node:fs";
import { sleep } from "../clock.ts";

function cpuSeconds(pid) {
  const nanoseconds = (task) => Number.parseInt(readFileSync(`/proc/${pid}/task/${task}/schedstat`, "utf8"), 10);
  return readdirSync(`/proc/${pid}/task`).reduce((sum, task) => sum + nanoseconds(task) / 1e9, 0);
}

export async function cpuSecondsFor(pid, work) {
  const before = cpuSeconds(pid);
  await work();
  return cpuSeconds(pid) - before;
}

export const residentMegabytes = (pid) => /VmRSS:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))[1] / 1024;

/** Resolves once the process has all but stopped working. */
export async function quiet(pid) {
  while ((await cpuSecondsFor(pid, () => sleep(50))) > 0.002);
}
