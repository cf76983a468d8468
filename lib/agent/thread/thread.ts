import type { Runtime } from "../../io/runtime.ts";
import { Serial } from "../../io/serial.ts";
import type { Message } from "../../model/message.ts";
import { type Problem, ProblemError, problemOf } from "../../model/problem.ts";
import type { InputRequest, RunState } from "../../model/run.ts";
import type { Capability, ThreadSettings } from "../../model/thread.ts";
import { Cell } from "../../model/watchable.ts";
import { encodeValue } from "../../statewire/wire/value.ts";
import type { Agent, Turn } from "../agent.ts";
import { type Listing, newsOf } from "../listing.ts";
import { RUN_CAPABILITIES } from "../protocol.ts";
import type { AgentStore, Watermark } from "../store.ts";
import type { Command } from "./commands.ts";
import { Draft } from "./draft.ts";
import { LiveTurn } from "./live-turn.ts";
import { withChunk } from "./reply.ts";
import { Transcript } from "./transcript.ts";

export type ThreadHome = {
  readonly store: AgentStore;
  readonly listing: Listing;
  readonly agent: Agent;
  readonly runtime: Runtime;
};

export type ThreadSnapshot = {
  readonly head?: Message;
  readonly run?: RunState;
  readonly settings: ThreadSettings;
  readonly notice?: Problem;
  /** Absent until the agent has said what it takes. */
  readonly capabilities?: readonly Capability[];
};

/**
 * A loaded thread. Commands and the agent's steps take turns; each is drafted, committed, and only then shown or
 * acted on. Streamed text alone is shown first.
 */
export class Thread {
  readonly id: string;
  readonly transcript: Transcript;
  readonly snapshot: Cell<ThreadSnapshot>;
  readonly #home: ThreadHome;
  readonly #steps = new Serial();
  #turn: LiveTurn | undefined;
  /** Storage failed while a reply was open, so the next commit has to write the head as well. */
  #headUnsaved = false;
  #closed = false;

  static async load(id: string, home: ThreadHome): Promise<Thread> {
    const { record, forks, chunks } = (await home.store.load(id)) ?? EMPTY;
    const [row] = record.headSeq > 0 ? await home.store.messages(id, record.headSeq, record.headSeq) : [];
    if (record.headSeq > 0 && !row) throw new ProblemError("storage-corrupt", "the thread's last message is missing");
    const head = row && chunks.reduce(withChunk, row);
    const transcript = new Transcript(home.store, id, head, forks);
    const thread = new Thread(id, home, transcript, { head, run: record.run, settings: record.settings });
    if (record.run?.status === "running") await thread.#endRun({ code: "interrupted" });
    thread.#learnCapabilities();
    return thread;
  }

  private constructor(id: string, home: ThreadHome, transcript: Transcript, snapshot: ThreadSnapshot) {
    this.id = id;
    this.#home = home;
    this.transcript = transcript;
    this.snapshot = new Cell(snapshot);
  }

  /** Resolves once the command's effect is stored with its watermark. If it fails, nothing was stored. */
  command(command: Command, params: unknown, watermarks: readonly Watermark[]): Promise<unknown> {
    const capabilities = () => this.#home.agent.capabilities(this.snapshot.get().settings);
    return this.#steps.run(() => this.#commit((draft) => command(draft, params, capabilities), watermarks));
  }

  /** Cuts off a live run, and stores all that its reply has. */
  interrupt(): Promise<void> {
    return this.#steps.run(() => this.#turn && this.#endRun({ code: "interrupted" }));
  }

  /** Starts no further write, as in a crash. Resolves once the one under way is over. */
  close(): Promise<void> {
    this.#closed = true;
    this.#endTurn();
    return this.#steps.run(() => {});
  }

  #draft(): Draft {
    const draft = new Draft(this.snapshot.get(), this.transcript, this.#home.runtime, () => this.#endTurn());
    if (this.#headUnsaved && draft.head) draft.put(draft.head);
    return draft;
  }

  async #commit<Result>(
    change: (draft: Draft) => Result,
    watermarks: readonly Watermark[] = [],
  ): Promise<Awaited<Result>> {
    const { listing } = this.#home;
    const draft = this.#draft();
    try {
      const result = await change(draft);
      if (this.#closed) throw new ProblemError("thread-gone");
      const messages = [...draft.messages.values()];
      const moved = draft.starts || draft.run?.status !== this.snapshot.get().run?.status;
      const row = moved ? listing.following(newsOf(this.id, draft.run, messages)) : () => undefined;
      await listing.commit({ id: this.id, record: draft.record, messages, forks: draft.forks }, watermarks, row);
      this.#headUnsaved = false;
      this.#apply(draft);
      return result;
    } catch (error) {
      if (!this.#turn) this.#failUnsaved(problemOf(error));
      throw error;
    }
  }

  #apply(draft: Draft): void {
    const { run, settings, starts } = draft;
    const before = this.snapshot.get();
    this.transcript.put([...draft.messages.values()], draft.forks);
    this.#show({ run, settings, notice: this.#turn && before.notice, head: this.transcript.head });
    if (starts && !this.#closed) void this.#runTurn(settings, starts);
    if (settings.model !== before.settings.model || (before.run && !run)) this.#learnCapabilities();
  }

  #show(change: Partial<ThreadSnapshot>): void {
    this.snapshot.set({ ...this.snapshot.get(), ...change });
  }

  #endTurn(): void {
    this.#turn?.end();
    this.#turn = undefined;
  }

  /** Never fails: when storage does, that is what the run shows. */
  #endRun(problem: Problem): Promise<void> {
    return this.#commit((draft) => draft.run && draft.fail(draft.run, problem)).catch(() => {});
  }

  /** A run must not go on, or seem to, where it cannot be saved. */
  #failUnsaved(problem: Problem): void {
    const draft = this.#draft();
    if (draft.run?.status !== "running") return;
    draft.fail(draft.run, problem);
    this.#headUnsaved = true;
    this.#apply(draft);
  }

  #learnCapabilities(): void {
    const { settings } = this.snapshot.get();
    void this.#home.agent.capabilities(settings).then((capabilities) => {
      if (settings.model === this.snapshot.get().settings.model)
        this.#show({ capabilities: [...RUN_CAPABILITIES, ...capabilities] });
    });
  }

  async #runTurn(settings: ThreadSettings, answers: readonly InputRequest[]): Promise<void> {
    const { store, agent, runtime } = this.#home;
    /** A step of this turn, unless it has ended by the time that its place comes. */
    const step = (work: () => Promise<unknown>) =>
      this.#steps.run(async () => {
        if (live.signal.aborted) return;
        await work().catch((error) => this.#failUnsaved(problemOf(error)));
      });
    const live: LiveTurn = new LiveTurn(runtime, () =>
      step(() => store.commit({ thread: { id: this.id, chunks: live.takeUnsaved() } })),
    );
    this.#turn = live;

    const { transcript } = this;
    let reply = transcript.head as Message;
    const show = (next: Message) => {
      reply = next;
      transcript.put([next]);
      this.#show({ head: next });
    };
    const turn: Turn = {
      threadId: this.id,
      settings,
      signal: live.signal,
      answers,
      reply: () => reply,
      history: () => transcript.above(reply.seq),
      write: (type, text) => {
        if (!live.signal.aborted) show(live.append(reply, type, text));
      },
      revise: (change) =>
        step(async () => {
          const next = change(reply);
          // Throws on what the wire cannot carry, which once stored would fail every attach.
          encodeValue(next);
          live.takeUnsaved();
          show(next);
          await store.commit({ thread: { id: this.id, messages: [next] } });
        }),
      notify: (notice) => {
        if (!live.signal.aborted && notice !== this.snapshot.get().notice) this.#show({ notice });
      },
      steered: () => Boolean(this.snapshot.get().run?.steerQueue.length),
    };

    try {
      const requests = await agent.reply(turn);
      await step(() => this.#commit((draft) => draft.finish(requests ?? [])));
    } catch (error) {
      await step(() => this.#endRun(problemOf(error)));
    }
  }
}

const EMPTY = { record: { headSeq: 0, settings: {}, run: undefined }, forks: [], chunks: [] } as const;
