import { diffLines } from "diff";
import type { Fields } from "../../model/fields.ts";
import { parseJson } from "../../model/json.ts";
import type { ToolPart } from "../../model/message.ts";
import type { Item } from "../wire.ts";
import { imageParts } from "./input.ts";

const MAX_DIFF_EDITS = 500;

/** A model wrote it, so it may be anything. */
export function parseFields(json: string | undefined): Fields {
  try {
    const value = parseJson(json ?? "");
    return typeof value === "object" && value !== null ? (value as Fields) : {};
  } catch {
    return {};
  }
}

function hunk(before: string, after: string): string {
  const changes = diffLines(before, after, { maxEditLength: MAX_DIFF_EDITS, ignoreNewlineAtEof: true }) ?? [
    { value: before, added: false, removed: true },
    { value: after, added: true, removed: false },
  ];
  const lines = changes.flatMap(({ value, added, removed }) => {
    const mark = added ? "+" : removed ? "-" : " ";
    return value
      ? value
          .replace(/\n$/, "")
          .split("\n")
          .map((line) => mark + line)
      : [];
  });
  const range = (other: string) => {
    const count = lines.filter((line) => !line.startsWith(other)).length;
    return `${Math.min(count, 1)},${count}`;
  };
  return [`@@ -${range("+")} +${range("-")} @@`, ...lines].join("\n");
}

function diffOf(toolName: string, input: Fields): string | undefined {
  const text = (name: string, fields = input) => (typeof fields[name] === "string" ? fields[name] : "");
  const ofFile = (hunks: string[]) => [`--- ${text("file_path")}`, `+++ ${text("file_path")}`, ...hunks].join("\n");
  if (toolName === "write_file") return ofFile([hunk("", text("content"))]);
  if (toolName === "apply_patch") return text("patch");
  if (toolName !== "edit_file") return undefined;
  // An older agent makes one edit in a call.
  const edits: Fields[] = Array.isArray(input.edits) ? input.edits.map(Object) : [input];
  return ofFile(edits.map((edit) => hunk(text("old_string", edit), text("new_string", edit))));
}

export function toolPart(item: Item): ToolPart {
  const { toolName = "", output, error, exitCode, durationMs, outputImages } = item;
  // One argument is the stated purpose, which is shown as the call's name.
  const isPurpose = (name: string) => item.description !== undefined && (name === "purpose" || name === "intent");
  const input = Object.fromEntries(
    Object.entries(parseFields(item.argumentsJson)).filter(([name]) => !isPurpose(name)),
  );
  // A command that exits non-zero still reads `completed`.
  const isError = Boolean(error || exitCode || item.status === "failed");
  const delegateId = toolName === "delegate" ? parseFields(output).delegate_id : undefined;
  return {
    type: "tool",
    toolInvocationId: item.callId ?? item.id,
    toolName,
    input,
    state: item.status === "inProgress" ? "streaming" : "done",
    output: [output, error].filter(Boolean).join("\n") || undefined,
    isError: isError || undefined,
    elapsedSeconds: durationMs === undefined ? undefined : durationMs / 1000,
    metadata: {
      purpose: item.description,
      diff: isError ? undefined : diffOf(toolName, input),
      images: outputImages?.length ? imageParts(outputImages) : undefined,
      ns: typeof delegateId === "string" ? delegateId : undefined,
    },
  };
}
