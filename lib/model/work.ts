export type Task = {
  readonly id: string;
  readonly description: string;
  readonly status: "open" | "running" | "done" | "cancelled";
};

export type Job = {
  readonly id: string;
  readonly description: string;
  readonly command?: string;
  readonly status: "running" | "done" | "failed" | "stopped";
  readonly exitCode?: number;
};

export type Delegate = {
  readonly id: string;
  /** The namespace of its transcript. */
  readonly ns: string;
  readonly description: string;
  readonly status: Job["status"];
};

export type SlashCommand = {
  readonly kind: "command" | "skill";
  readonly name: string;
  readonly description?: string;
  readonly argumentHint?: string;
};

/** What a coding agent has going on beside its transcript. */
export type Work = {
  readonly folder?: string;
  readonly branch?: string;
  readonly goal?: { readonly objective: string; readonly status: string };
  readonly tasks: readonly Task[];
  readonly jobs: readonly Job[];
  readonly delegates: readonly Delegate[];
  readonly commands: readonly SlashCommand[];
  readonly efforts?: readonly string[];
  /** In tokens. */
  readonly context?: { readonly used: number; readonly size: number };
  readonly cost?: string;
};

/** The end of a job's output. `earlier` tells what lies before it. */
export type JobOutput = { readonly text: string; readonly earlier: "more" | "none" | "pruned" };

/** The last part of a path on any system. A root is its own name. */
export const folderName = (path: string): string => path.split(/[/\\]/).findLast(Boolean) ?? path;
