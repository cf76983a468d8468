import { CONTEXT_LANE } from "../../../agent/protocol.ts";
import { anyChange } from "../../../io/signals.ts";
import type { WindowLink } from "../../../model/backend.ts";
import { HARNESS_PROTOCOL, INTEREST_PROTOCOL, readWindows } from "../../../model/harness.ts";
import { EMPTY_WINDOW, isSameWindow, MAIN_NS, type MessageWindow, type WindowRequest } from "../../../model/thread.ts";
import { Cell } from "../../../model/watchable.ts";
import type { Documents } from "../../../statewire/client/documents.ts";
import { StatewireSendError } from "../../../statewire/client/send-error.ts";
import type { Session } from "../../../statewire/client/session.ts";
import type { Hello } from "../../../statewire/wire/packet.ts";

const MAX_REQUESTS = 16;

type Wanted = {
  request: WindowRequest;
  refused: boolean;
  readonly open: AbortSignal;
  readonly content: Cell<MessageWindow | undefined>;
};

/** With only the keys that a host takes, as it repeats them. */
const exactly = ({ ns, at, before, after = 0 }: WindowRequest): WindowRequest =>
  at === undefined ? { ns, before } : { ns, at, before, after };

const nameOf = (request: WindowRequest) => JSON.stringify(exactly(request));

/** Whether the host answers a window before `signal` ends. */
export async function filled(content: WindowLink["content"], signal: AbortSignal): Promise<boolean> {
  if (!content.get()) await anyChange([content], signal);
  return content.get() !== undefined;
}

/** Every window that is open on one thread, as the one interest of its attach. */
export class Windows {
  readonly #session: Session;
  readonly #wanted = new Set<Wanted>();
  #documents: Documents | undefined;
  #hello: Hello | undefined;

  constructor(session: Session) {
    this.#session = session;
    this.#ask();
  }

  open(request: WindowRequest, signal: AbortSignal): WindowLink {
    const wanted: Wanted = {
      request,
      refused: false,
      open: signal,
      content: new Cell<MessageWindow | undefined>(undefined),
    };
    const move = (request: WindowRequest) => {
      if (signal.aborted) return;
      this.#wanted.add(Object.assign(wanted, { request, refused: false }));
      this.#ask();
      this.#fill();
    };
    signal.addEventListener("abort", () => this.#wanted.delete(wanted) && this.#ask());
    move(request);
    return { content: wanted.content, move };
  }

  /** Whether any window shows that message. */
  shows(id: string): boolean {
    return [...this.#wanted].some(({ content }) => content.get()?.messages.some((message) => message.id === id));
  }

  /** Resolves once the host has answered the oldest window that stays open, if there is one. */
  async answered(signal: AbortSignal): Promise<void> {
    for (const { content, open } of this.#wanted) {
      if (await filled(content, AbortSignal.any([signal, open]))) return;
      signal.throwIfAborted();
    }
  }

  /** Follows the session's latest packet. */
  read(): void {
    const { hello, documents } = this.#session;
    const isNewAttach = hello !== undefined && hello !== this.#hello;
    this.#hello = hello;
    if (isNewAttach && this.#byCommand) this.#ask();
    if (documents !== this.#documents) this.#fill();
  }

  /**
   * Python refuses every window for one anchor or namespace that it does not know, and does not say which. Those
   * that could be the one turn empty until they move. Returns whether there were any.
   */
  dropAnchors(): boolean {
    const risky = [...this.#wanted].filter(
      ({ request, refused }) => !refused && (request.at !== undefined || request.ns !== MAIN_NS),
    );
    for (const wanted of risky) wanted.refused = true;
    if (risky.length > 0) this.#ask();
    for (const { content } of risky) content.set(EMPTY_WINDOW);
    return risky.length > 0;
  }

  /** The older date has a context lane, and sets its windows by a command. */
  get #byCommand(): boolean {
    return this.#session.hello?.protocols.some(({ name }) => name === CONTEXT_LANE) ?? false;
  }

  #ask(): void {
    const requests = [...this.#wanted].filter(({ refused }) => !refused).map(({ request }) => exactly(request));
    const interest = [...new Map(requests.map((request) => [nameOf(request), request])).values()].slice(-MAX_REQUESTS);
    if (!this.#byCommand) {
      this.#session.setContext(HARNESS_PROTOCOL, { interest, values: {} });
      return;
    }
    this.#session.invoke(INTEREST_PROTOCOL, "set", [interest]).catch((error) => {
      // One that was lost with its attach is set again on the next.
      if (error instanceof StatewireSendError && error.failure.cause === "server") this.dropAnchors();
    });
  }

  #fill(): void {
    this.#documents = this.#session.documents;
    if (this.#wanted.size === 0) return;
    const answers = new Map(
      readWindows(this.#documents.mounted.values()).map(({ request, content }) => [nameOf(request), content]),
    );
    for (const { request, content, refused } of [...this.#wanted]) {
      const next = answers.get(nameOf(request));
      if (next && !refused && !isSameWindow(content.get(), next)) content.set(next);
    }
  }
}
