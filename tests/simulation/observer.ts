/**
 * Holds a history to the promise. It believes only what was committed to the browser's disk, what the host has
 * stored, and what the user was told and shown.
 */
import { textOf } from "../../lib/model/message.ts";
import { waitingMessages } from "../../lib/model/run.ts";
import { parseThreadKey } from "../../lib/model/thread.ts";

const CLOSE_MS = 1000;

const reasonOf = (entry) => (entry?.held ? entry.localMeta?.problem?.code : undefined);

/** The user's messages in a host's thread, in the order that they run. A hub may have joined several into one. */
export const saidIn = ({ messages = [], waiting = [] }) =>
  [...messages, ...waiting].flatMap((message) => (message.role === "user" ? (message.joins ?? message) : []));

export class Observer {
  /** By id, every message that was offered. */
  messages = new Map();
  /** As the host last stored them. */
  threads = [];
  #world;
  #disk;
  /** The messages in the order that they first reached the disk. */
  #stored = [];
  #heldReasons = new Set(["held-by-user"]);
  #continues = 0;
  #arrivals = 0;

  constructor(world) {
    this.#world = world;
  }

  watch(disk) {
    this.#disk = disk;
  }

  /** The messages that are in the outbox, in order. */
  get unsettled() {
    return this.#stored.filter(({ entry }) => entry);
  }

  /** Whether all that is left is held, or waits behind a message whose outcome is unknown. */
  get isDrained() {
    const blocked = new Set();
    return this.unsettled.every(({ entry, thread }) => {
      if (reasonOf(entry) === "outcome-unknown") blocked.add(thread);
      return entry.held || blocked.has(thread);
    });
  }

  hostThreadOf(key) {
    const row = this.#disk.values("threads").find(({ row }) => row.key === key)?.row;
    return this.threads.find(({ id }) => id === (row?.hostId ?? parseThreadKey(key).id));
  }

  // What the user does, and is told

  /** `previous` is the last message that the same view offered. */
  offered(id, fields) {
    const message = { id, ...fields, runs: 0, releases: 0, passed: new Set() };
    this.messages.set(id, message);
    return message;
  }

  accepted(message) {
    message.isAccepted = true;
    if (!message.wasStored) this.#fail("lost", message, "was accepted before it was stored");
  }

  refused(message) {
    message.isRefused = true;
    if (message.wasStored) this.#fail("doubled", message, "was stored, and also given back to the composer");
  }

  /** Returns what to call if the worker confirms it. */
  asked(verb, id, text) {
    const message = this.messages.get(id);
    message.texts.add(text);
    if (verb === "remove") message.mayBeRemoved = true;
    if (verb === "release") message.releases++;
    const ask = { at: this.#world.elapsed, isAlone: !(this.#world.elapsed - message.lastAsk?.at < CLOSE_MS) };
    message.lastAsk = ask;
    return () => {
      if (verb === "remove" && message.entry) this.#fail("disobeyed", message, "is still there after its removal");
      // Two changes that come close together share a write, and only the last reaches the disk.
      if (!ask.isAlone || message.lastAsk !== ask) return;
      if (verb === "hold" && !message.wasHeld) this.#fail("disobeyed", message, "was never held");
      if (verb === "edit" && !message.storedTexts.has(text)) this.#fail("disobeyed", message, "never took its edit");
    };
  }

  continued() {
    this.#continues++;
  }

  /** From now on, something that happened is a fair cause to hold a message for these reasons. */
  mayHold(...reasons) {
    for (const reason of reasons) this.#heldReasons.add(reason);
  }

  /** `known` is what this view must show: all that it has shown, and all that was accepted when it asked. */
  shown(name, view, known) {
    const ids = new Set([...view.outbox, ...view.messages, ...view.runs.flatMap(waitingMessages)].map(({ id }) => id));
    for (const id of ids) if (this.messages.has(id)) known.add(id);
    for (const id of known) {
      const message = this.messages.get(id);
      if (ids.has(id) || ids.has(message.shownAs)) continue;
      if (message.mayBeRemoved || message.wasForgotten || message.wasHidden) continue;
      // It is in its thread, and the view says that it has not got all of that.
      if (message.isOnHost && (view.loading || view.more.before)) continue;
      this.#fail("vanished", message, `is in neither the outbox nor the thread of ${name}`);
    }
    if (new Set(view.messages.map(({ id }) => id)).size < view.messages.length) {
      this.#world.fail("doubled", `${name} shows a message twice`);
    }
  }

  // The browser's disk

  outboxChanged() {
    const entries = new Map(this.#disk.values("entries").map(({ entry }) => [entry.id, entry]));
    this.#world.log("disk", [...entries.values()].map(describe).join(", ") || "the outbox is empty");
    for (const entry of entries.values())
      if (entry.params[0].message && !this.messages.has(entry.id)) this.#reworded(entry);
    const before = new Map(this.#stored.map((message) => [message, message.entry]));
    for (const [id, entry] of entries) if (this.messages.has(id)) this.#saw(this.messages.get(id), entry);
    for (const message of this.unsettled) if (!entries.has(message.id)) this.#settled(message);
    for (const message of this.unsettled) {
      const { seq } = message.entry;
      if (seq === undefined || seq === before.get(message)?.seq) continue;
      for (const earlier of this.#before(message)) {
        if (earlier.entry?.held && reasonOf(earlier.entry) !== "outcome-unknown") message.passed.add(earlier);
      }
    }
  }

  /** An edit has put a new message in the place of one that may have arrived. The text of each edit is unique. */
  #reworded({ id, params: [{ message }] }) {
    const old = this.unsettled.find(({ texts }) => texts.has(textOf(message)));
    if (!old?.wasInDoubt) return this.#fail("doubled", { id }, "stands in for no message that was in doubt");
    const next = { ...old, id, runs: 0, passed: new Set(old.passed), arrival: undefined, isOnHost: false };
    old.mayBeRemoved = true;
    this.messages.set(id, next);
    this.#stored.splice(this.#stored.indexOf(old) + 1, 0, next);
    for (const { passed } of this.#stored) if (passed.has(old)) passed.add(next);
  }

  #saw(message, entry) {
    if (!message.wasStored) {
      if (message.isRefused) this.#fail("doubled", message, "was given back to the composer, and then stored");
      if (message.previous && !message.previous.wasStored && !message.previous.isRefused) {
        this.#fail("out of order", message, `was stored before ${message.previous.id}`);
      }
      Object.assign(message, { wasStored: true, storedTexts: new Set() });
      this.#stored.push(message);
    } else if (!message.entry) this.#fail("doubled", message, "came back into the outbox");

    const text = textOf(entry.params[0].message);
    if (!message.texts.has(text)) this.#fail("changed", message, `reads "${text}"`);
    const reason = reasonOf(entry);
    if (entry.held && !this.#heldReasons.has(reason)) this.#fail("held", message, `is held as ${reason}`);
    if (message.entry?.held && !entry.held && message.releases-- <= 0) {
      this.#fail("disobeyed", message, "was released by nobody");
    }
    message.storedTexts.add(text);
    message.entry = entry;
    message.text = text;
    message.wasHeld ||= entry.held;
    message.wasInDoubt ||= ["outcome-unknown", "session-cleared", "resume-needed"].includes(reason);
    message.wasFirstStamp ||= entry.seq === 1;
  }

  #settled(message) {
    message.entry = undefined;
    if (message.arrival) return;
    if (message.mayBeRemoved) message.isRemoved = true;
    else this.#fail("lost", message, "left the outbox, and the host never had it");
  }

  #before(message) {
    return this.#stored.slice(0, this.#stored.indexOf(message)).filter(({ thread }) => thread === message.thread);
  }

  // The host

  hostHas(threads) {
    this.threads = threads;
    const present = new Set();
    for (const thread of threads) {
      for (const { id, joins = [] } of [...thread.messages, ...thread.waiting]) {
        for (const part of joins) this.messages.get(part.id).shownAs = id;
      }
      let last = 0;
      for (const { id, text } of saidIn(thread)) {
        const message = this.messages.get(id);
        if (present.has(message)) this.#fail("doubled", message, "is on the host twice");
        present.add(message);
        if (!message.isOnHost) this.#arrived(message, text);
        // A steer is asked to pass the queue.
        if (message.behavior === "steer") continue;
        if (message.arrival < last) this.#fail("out of order", message, "runs after one that arrived later");
        last = message.arrival;
      }
    }
    for (const message of this.#stored) {
      if (message.isOnHost && !present.has(message)) this.#fail("lost", message, "is no longer on the host");
    }
  }

  /** The host has lost its clients' records, and every message that is not in `threads`. */
  hostForgot(threads = this.threads) {
    this.mayHold("outcome-unknown");
    const kept = new Set(threads.flatMap(saidIn).map(({ id }) => id));
    for (const message of this.#stored) {
      if (message.isOnHost && !kept.has(message.id)) Object.assign(message, { isOnHost: false, wasForgotten: true });
    }
    this.threads = threads;
  }

  /** A hub keeps the queue of a dead daemon, and tells no client of it until that is resumed. The docs own to this. */
  hostHides(waiting) {
    for (const { id } of saidIn({ waiting })) this.messages.get(id).wasHidden = true;
  }

  #arrived(message, text) {
    this.#world.log("host", "has", message.id, JSON.stringify(text));
    if (!message.wasStored) this.#fail("doubled", message, "reached the host before it was stored");
    // A host with nothing looks like one that a client's first command never reached. The docs own to this.
    if (message.arrival && !message.wasInDoubt && !message.wasFirstStamp) {
      this.#fail("doubled", message, "was sent again, unasked, to a host that had forgotten it");
    }
    Object.assign(message, { isOnHost: true, arrival: ++this.#arrivals, runs: 0 });
    // The user was told that it may have been sent, whatever they then did with it.
    if (message.wasInDoubt) return;
    if (message.isRemoved || message.entry?.held) this.#fail("disobeyed", message, "was sent though held or removed");
    if (text !== message.text) this.#fail("changed", message, `arrived as "${text}", not "${message.text}"`);
    const skipped = this.#before(message).find((one) => !one.arrival && !one.isRemoved && !message.passed.has(one));
    if (skipped) this.#fail("out of order", message, `arrived before ${skipped.id}`);
  }

  /** The agent began a reply to this. */
  ran(id) {
    const message = this.messages.get(id);
    if (!message) return;
    if (!message.isOnHost) this.#fail("doubled", message, "ran before the host had stored it");
    if (++message.runs > 1 + this.#continues) this.#fail("doubled", message, "ran twice");
  }

  #fail(rule, { id }, what) {
    this.#world.fail(rule, `${id} ${what}`);
  }
}

function describe(entry) {
  const state = entry.seq ? `sending #${entry.seq}` : entry.held ? `held (${reasonOf(entry)})` : "queued";
  return `${entry.id} ${entry.method} ${state}`;
}
