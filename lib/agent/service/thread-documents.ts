import type { Runtime } from "../../io/runtime.ts";
import { Serial } from "../../io/serial.ts";
import { INTEREST_PROTOCOL } from "../../model/harness.ts";
import type { Message } from "../../model/message.ts";
import { problemOf } from "../../model/problem.ts";
import { MAIN_NS } from "../../model/thread.ts";
import { HostDocument } from "../../statewire/host/document.ts";
import type { Attach } from "../../statewire/host/service.ts";
import { type Interest, THREAD_PROTOCOL, type ThreadDocument, type WindowsDocument } from "../protocol.ts";
import type { Thread, ThreadSnapshot } from "../thread/thread.ts";
import { readWindows, type Windows } from "./interest.ts";

/** A reply's growth is passed on no more often than this, and a little less often for each attach. */
const PACE_MS = 16;
const PACE_MS_PER_ATTACH = 0.05;

type Viewer = {
  readonly attach: Attach;
  readonly windows: HostDocument<WindowsDocument>;
  interests: readonly Interest[];
  /** The head that its windows were read for. */
  readAt: number | undefined;
  mounted: ReadonlySet<number>;
};

/**
 * A thread as documents. All attaches share the main one and each message's, so a token is encoded once. A new
 * message leaves its queue and enters the windows in one packet.
 */
export class ThreadDocuments {
  readonly #thread: Thread;
  readonly #main: HostDocument<ThreadDocument>;
  readonly #viewers = new Map<Attach, Viewer>();
  readonly #messages = new Map<number, { readonly document: HostDocument<Message>; viewers: number }>();
  readonly #reads = new Serial();
  readonly #runtime: Runtime;
  #shown: ThreadSnapshot;
  #pacing = false;
  #title: string | undefined;

  constructor(thread: Thread, title: string | undefined, runtime: Runtime) {
    this.#thread = thread;
    this.#runtime = runtime;
    this.#title = title;
    this.#shown = thread.snapshot.get();
    const value = mainOf(this.#shown, title);
    this.#main = new HostDocument({ protocol: THREAD_PROTOCOL.name, main: true, key: [thread.id], value });
    thread.snapshot.subscribe(() => this.#changed());
  }

  retitle(title: string | undefined): void {
    if (title === this.#title) return;
    this.#title = title;
    this.#main.set(mainOf(this.#shown, title));
  }

  /** Resolves once the attach has those windows. */
  watch(attach: Attach, interests: readonly Interest[]): Promise<void> {
    const viewer = this.#viewers.get(attach) ?? this.#join(attach);
    viewer.interests = interests;
    viewer.readAt = undefined;
    return this.settled();
  }

  leave(attach: Attach): void {
    const viewer = this.#viewers.get(attach);
    if (viewer) this.#mount(viewer, []);
    this.#viewers.delete(attach);
  }

  /** Resolves once the documents show all that has happened so far. */
  settled(): Promise<void> {
    return this.#reads.run(async () => {
      while (!(await this.#read()));
    });
  }

  #join(attach: Attach): Viewer {
    attach.include(this.#main);
    const windows = attach.mount<WindowsDocument>({ protocol: INTEREST_PROTOCOL, main: true, value: { windows: [] } });
    const viewer: Viewer = { attach, windows, interests: [], readAt: undefined, mounted: new Set() };
    this.#viewers.set(attach, viewer);
    return viewer;
  }

  #changed(): void {
    const snapshot = this.#thread.snapshot.get();
    if (snapshot === this.#shown) return;
    if (snapshot.head?.seq !== this.#shown.head?.seq) void this.settled();
    else if (!onlyGrew(this.#shown, snapshot)) this.#show();
    else if (!this.#pacing) this.#pace();
  }

  #pace(): void {
    this.#show();
    this.#pacing = true;
    this.#runtime.after(PACE_MS + PACE_MS_PER_ATTACH * this.#viewers.size, () => {
      this.#pacing = false;
      this.#changed();
    });
  }

  /** Brings the stale windows up to date. False if the head moved meanwhile, so that it has to start over. */
  async #read(): Promise<boolean> {
    const { transcript } = this.#thread;
    const { headSeq } = transcript.tree;
    const shared = new Map<readonly Interest[], Promise<Windows>>();
    const stale = [...this.#viewers.values()].filter(({ readAt }) => readAt !== headSeq);
    const reads = stale.map(async (viewer) => {
      const { interests } = viewer;
      const read = shared.get(interests) ?? readWindows(transcript, interests);
      shared.set(interests, read);
      return { viewer, interests, windows: await read.catch((error) => void failAttach(viewer.attach, error)) };
    });
    const results = await Promise.all(reads);
    if (transcript.tree.headSeq !== headSeq) return false;
    for (const { viewer, interests, windows } of results) {
      if (!windows || viewer.interests !== interests || !this.#viewers.has(viewer.attach)) continue;
      viewer.readAt = headSeq;
      viewer.windows.set(windows.document);
      this.#mount(viewer, windows.messages);
    }
    this.#show();
    return true;
  }

  #show(): void {
    const snapshot = this.#thread.snapshot.get();
    if (!onlyGrew(this.#shown, snapshot)) this.#main.set(mainOf(snapshot, this.#title));
    this.#shown = snapshot;
    if (snapshot.head) this.#messages.get(snapshot.head.seq)?.document.set(snapshot.head);
  }

  #mount(viewer: Viewer, messages: readonly Message[]): void {
    const wanted = new Map(messages.map((message) => [message.seq, message]));
    for (const seq of viewer.mounted) {
      const shared = this.#messages.get(seq);
      if (wanted.has(seq) || !shared) continue;
      viewer.attach.exclude(shared.document);
      if (--shared.viewers === 0) this.#messages.delete(seq);
    }
    for (const [seq, value] of wanted) {
      const key = [this.#thread.id, MAIN_NS, value.id];
      const shared = this.#messages.get(seq) ?? {
        document: new HostDocument({ protocol: THREAD_PROTOCOL.name, key, value }),
        viewers: 0,
      };
      this.#messages.set(seq, shared);
      // The head may have grown since it was read, and `#show` has the latest.
      if (seq !== viewer.readAt) shared.document.set(value);
      if (viewer.mounted.has(seq)) continue;
      shared.viewers++;
      viewer.attach.include(shared.document);
    }
    viewer.mounted = new Set(wanted.keys());
  }
}

/** Whether all that differs is inside the parts of the head. */
function onlyGrew(before: ThreadSnapshot, after: ThreadSnapshot): boolean {
  const same = (["run", "settings", "notice", "capabilities"] as const).every((key) => before[key] === after[key]);
  return same && before.head?.seq === after.head?.seq && before.head?.parts.length === after.head?.parts.length;
}

/** Tells the client why its thread cannot be read. */
export function failAttach(attach: Attach, error: unknown): void {
  const problem = problemOf(error);
  attach.finish({ reason: "error", code: problem.code, message: problem.detail, payload: problem });
}

function mainOf(
  { head, run, settings, notice, capabilities }: ThreadSnapshot,
  title: string | undefined,
): ThreadDocument {
  const activity = head?.parts.length ? "streaming" : "submitted";
  return {
    status: run?.status ?? "ready",
    runs: run ? [run] : [],
    threads: { [MAIN_NS]: { status: run?.status === "running" ? activity : "idle", headId: head?.id ?? null, title } },
    settings,
    notice,
    capabilities,
  };
}
