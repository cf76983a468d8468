import { RUN_CAPABILITIES } from "../../../agent/protocol.ts";
import { fieldsOf, isFields, withStrings } from "../../../model/fields.ts";
import { readThread } from "../../../model/harness.ts";
import { type Problem, readProblem } from "../../../model/problem.ts";
import type { Capability, ThreadState } from "../../../model/thread.ts";
import { Cell } from "../../../model/watchable.ts";
import { share } from "../../../statewire/wire/diff.ts";

/** A Statewire host announces none, so these are assumed until it refuses one. */
export const THREAD_CAPABILITIES: readonly Capability[] = [...RUN_CAPABILITIES, "images", "text-files", "other-files"];

export const LIST_CAPABILITIES: readonly Capability[] = ["rename", "archive", "delete"];

/** What refusals have shown of a host. It holds for all the threads of a connection. */
export type Lessons = { readonly missing: Set<Capability>; hasRunSend?: boolean };

/** A thread's state: its main document, and what is known beside it. */
export class Snapshot {
  readonly state = new Cell<ThreadState | undefined>(undefined);
  readonly #lessons: Lessons;
  readonly #listed: boolean;
  #main: unknown;
  #notice: Problem | undefined;

  constructor(lessons: Lessons, listed: boolean) {
    this.#lessons = lessons;
    this.#listed = listed;
  }

  /** One of our own hosts, which knows a message's id for good and takes a window at any anchor. */
  get isOurs(): boolean {
    return isFields(fieldsOf(this.#main).settings);
  }

  read(main: unknown): void {
    if (main === this.#main) return;
    this.#main = main;
    this.publish();
  }

  /** Says why a command that is not a message came to nothing, until the next one goes through. */
  tell(notice: Problem | undefined): void {
    if (notice === this.#notice) return;
    this.#notice = notice;
    this.publish();
  }

  publish(): void {
    if (!isFields(this.#main)) return;
    const ours = this.isOurs ? this.#main : {};
    const capabilities = Array.isArray(ours.capabilities)
      ? (ours.capabilities.filter((name) => typeof name === "string") as Capability[])
      : THREAD_CAPABILITIES.filter((name) => !this.#lessons.missing.has(name));
    const notice = this.#notice ?? (isFields(ours.notice) && readProblem(ours.notice));
    const state: ThreadState = {
      ...readThread(this.#main),
      capabilities: this.#listed ? [...capabilities, ...LIST_CAPABILITIES] : capabilities,
      settings: withStrings(fieldsOf(ours.settings), ["model", "effort", "system"]),
      ...(notice && { notice }),
    };
    this.state.set(share(this.state.get(), state));
  }
}
