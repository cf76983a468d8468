import { Turn } from "./turn.ts";

export const textOfInput = (input) =>
  input.flatMap((part) => (part.type === "image" ? [] : (part.text ?? `/${part.name}`))).join(" ");

/** What a clear begins again. */
export const freshInstance = (id) => ({ id, entries: 0, items: [], turns: {}, queue: [], steering: [], journal: {} });

/** A session and its daemon. All that is in `data` is on its disk; the rest dies with the daemon. */
export class FakeSession {
  overlay = new Map();
  escalations = new Map();
  turn;
  epoch = 0;
  #hub;

  constructor(hub, data) {
    this.#hub = hub;
    this.data = data;
    this.runtime = hub.runtime;
    this.ref = data.ref;
  }

  /** The text of every user message and steer that was recorded, in order. */
  get said() {
    return this.data.items.filter((item) => item.clientMutationId).map((item) => item.text);
  }

  get isBusy() {
    return this.data.running !== undefined;
  }

  get generation() {
    const { live, boot, id, entries } = this.data;
    return {
      bootGeneration: live ? String(boot) : "daemonless",
      epoch: this.epoch || undefined,
      snapshot: { incarnation: `inc_${id}`, length: entries },
    };
  }

  get status() {
    const { live, items, turns } = this.data;
    if (!live) return "notLoaded";
    if (this.turn) return "active";
    return { completed: "awaiting", failed: "systemError" }[turns[items.at(-1)?.turnId]?.status] ?? "idle";
  }

  get capabilities() {
    const names = "steer interrupt queue compact clear forkFromTurn shutdown changeModel goal rename";
    const later = "skillInput commandInput stopSubagent";
    return { send: !this.turn, ...Object.fromEntries(`${names} ${later}`.split(" ").map((name) => [name, true])) };
  }

  get queue() {
    const { queue, revision } = this.data;
    if (queue.length === 0) return { revision };
    return {
      revision,
      depth: queue.length,
      ids: queue.map((entry) => entry.entryId),
      clientMutationIds: queue.map((entry) => entry.clientMutationId),
      texts: queue.map((entry) => textOfInput(entry.input)),
    };
  }

  get thread() {
    const { id, ref, live, name, cwd, model, updatedAt, queue, steering, running, askPending, fields } = this.data;
    const waiting = [...(running?.opening ? [running.opening] : []), ...steering, ...queue];
    const daemon = {
      queue: this.queue,
      instanceId: id,
      activeTurnId: this.turn?.id,
      mutationStateAuthoritative: true,
      pendingMutations: waiting.map((entry) => ({ ...entry, executionState: "accepted", projectionState: "pending" })),
      pendingEscalations: [...this.escalations.values()].map(({ card }) => card),
      askPending,
      contextUsed: this.data.entries * 100,
      contextWindow: 128_000,
      reasoningEffortLevels: ["low", "high"],
    };
    const preview = this.data.items.find(({ type }) => type === "userMessage")?.text ?? id;
    const evener = { ref, capabilities: this.capabilities, queue: { revision: 0 }, ...(live && daemon), ...fields };
    const summary = { id, sessionId: id, name, preview, cwd, modelProvider: model, updatedAt, createdAt: updatedAt };
    return { ...summary, ephemeral: false, cliVersion: "", source: "local", status: { type: this.status }, evener };
  }

  nextNumber() {
    return ++this.data.counter;
  }

  notify(method, params = {}) {
    this.#hub.publish(this.ref, method, { threadId: this.data.id, ref: this.ref, ...params });
  }

  /** Adds `count` messages, the user's and the agent's in turn, without telling anyone. */
  seed(count, textAt = (index) => `Message ${index + 1}`) {
    for (let index = 0, turnId; index < count; index++) {
      const isUser = index % 2 === 0;
      if (isUser) turnId = `turn_s${this.nextNumber()}`;
      const fields = isUser ? { type: "userMessage" } : { type: "agentMessage", roundId: `r${this.nextNumber()}` };
      this.#add(turnId, { ...fields, text: textAt(index) });
      this.data.turns[turnId].status = "completed";
    }
    return this;
  }

  record(turnId, fields) {
    const item = this.#add(turnId, fields);
    this.#recorded(turnId, [item]);
    return item;
  }

  complete(call, result) {
    const version = ++this.data.entries;
    Object.assign(call, { status: "completed", ...result, version, completedAtEntry: version });
    this.#recorded(call.turnId, [call]);
  }

  upsert(entry) {
    this.overlay.set(entry.key, entry);
    this.notify("overlay/upserted", { item: entry });
  }

  append(key, field, delta) {
    const { item } = this.overlay.get(key);
    item[field] = (item[field] ?? "") + delta;
    this.notify("overlay/delta", { key, field, delta });
  }

  dropOverlay(method, params) {
    const [[field, value]] = Object.entries(params);
    for (const entry of this.overlay.values()) if (entry[field] === value) this.overlay.delete(entry.key);
    this.notify(method, params);
  }

  escalate(fields) {
    const card = { escalationId: `esc_${this.nextNumber()}`, mode: "read-only", kind: "file_tool", ...fields };
    this.notify("evener/sandbox/escalation/requested", card);
    return new Promise((resolve) => this.escalations.set(card.escalationId, { card, resolve }));
  }

  resolveEscalation(escalationId, approve) {
    this.escalations.get(escalationId).resolve(approve);
    this.escalations.delete(escalationId);
    this.notify("evener/sandbox/escalation/resolved", { escalationId });
  }

  setQueue(queue, consumedClientMutationIds = undefined) {
    Object.assign(this.data, { queue, revision: this.data.revision + 1 });
    this.notify("thread/queueChanged", { queue: this.queue, consumedClientMutationIds });
  }

  /** Reserves a turn for `opening`, which is recorded a moment later. */
  open(opening) {
    this.data.parked = false;
    this.data.running = { turnId: opening.turnId ?? `turn_m${this.nextNumber()}`, opening };
    this.#soon(() => this.#run());
    return this.data.running.turnId;
  }

  /** Runs whatever waits, unless a stop has parked it. */
  advance() {
    const { queue, steering, parked, live } = this.data;
    if (this.isBusy || parked || !live) return;
    if (steering.length > 0) this.open(steering.shift());
    else if (queue.length > 0) {
      this.open(queue[0]);
      this.setQueue(queue.slice(1), [queue[0].clientMutationId]);
    }
  }

  deliverSteering() {
    for (const entry of this.data.steering.splice(0)) this.#recordInput(this.data.running.turnId, entry);
  }

  endTurn(status, { error, askPending } = {}) {
    const { turnId, opening } = this.data.running;
    if (opening) this.#recordInput(turnId, opening);
    if (status === "interrupted")
      this.record(turnId, { type: "steering", steeringKind: "interrupted", text: "Stopped" });
    else this.deliverSteering();
    for (const id of [...this.escalations.keys()]) this.resolveEscalation(id, false);
    for (const { roundId } of [...this.overlay.values()]) this.dropOverlay("overlay/end", { roundId });
    this.turn?.abandon();
    this.turn = undefined;
    Object.assign(this.data, { running: undefined, askPending, parked: status === "interrupted" });
    Object.assign(this.data.turns[turnId], { status, error });
    this.data.entries++;
    this.#recorded(turnId, []);
    this.advance();
    if (!this.isBusy) this.#announce();
  }

  /** Starts the daemon. A turn that was cut off runs on by itself. */
  resume() {
    if (this.data.live) return;
    Object.assign(this.data, { live: true, boot: this.data.boot + 1 });
    this.notify("evener/thread/resync");
    this.#hub.listChanged();
    if (this.isBusy) this.#soon(() => this.#run());
    else this.advance();
  }

  /** Ends the daemon. Only the list's change tells of it, unless it is `announced`. */
  kill({ announced = false } = {}) {
    this.turn?.abandon();
    this.turn = undefined;
    this.overlay.clear();
    this.escalations.clear();
    this.epoch = 0;
    this.data.live = false;
    if (announced) this.notify("thread/closed");
    this.#hub.listChanged();
  }

  resync() {
    this.notify("evener/thread/resync", { bootGeneration: this.generation.bootGeneration, epoch: ++this.epoch });
  }

  clear() {
    Object.assign(this.data, freshInstance(`thr${this.#hub.nextNumber()}`));
    this.resync();
  }

  #soon(action) {
    const { boot, running } = this.data;
    const isStillDue = () => this.data.live && this.data.boot === boot && this.data.running === running;
    this.runtime.after(0, () => isStillDue() && action());
  }

  #run() {
    const { running } = this.data;
    if (running.opening) running.prompt = textOfInput(running.opening.input);
    this.turn = new Turn(this, running.turnId, running.prompt);
    this.data.askPending = undefined;
    this.#announce();
    const { opening } = running;
    running.opening = undefined;
    if (opening) this.#recordInput(running.turnId, opening);
    this.#hub.play(this.turn);
  }

  #announce() {
    const { capabilities, turn, data } = this;
    const status = { type: this.status };
    this.notify("thread/status/changed", {
      status,
      activeTurnId: turn?.id,
      capabilities,
      askPending: !!data.askPending,
    });
    this.#hub.listChanged();
  }

  #recordInput(turnId, { clientMutationId, method, input }) {
    const isSteer = method !== "turn/start" && method !== "turn/queue";
    const images = input.filter(({ type }) => type === "image");
    this.data.journal[clientMutationId].state = "reflected";
    this.record(turnId, {
      ...(isSteer ? { type: "steering", source: "user" } : { type: "userMessage" }),
      text: textOfInput(input),
      images: images.length > 0 ? images.map((image) => this.#hub.keepImage(this.data.id, image)) : undefined,
      clientMutationId,
    });
  }

  #add(turnId, fields) {
    const key = `apptranscript-item-v2:${turnId}:${this.data.entries}:0`;
    const version = ++this.data.entries;
    const position = { entry: version, item: 0 };
    const item = { id: key, transcriptKey: key, turnId, position, version, status: "completed", ...fields };
    this.data.items.push(item);
    this.data.turns[turnId] ??= { id: turnId, status: "inProgress", itemsView: "fragment" };
    this.data.turns[turnId].version = version;
    return item;
  }

  #recorded(turnId, items) {
    const turn = Object.assign(this.data.turns[turnId], { version: this.data.entries });
    this.data.updatedAt = Math.floor(this.runtime.now() / 1000);
    this.#hub.save();
    this.notify("history/updated", { ...this.generation, turns: [turn], items });
  }
}
