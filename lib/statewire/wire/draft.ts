import { childOf, isRecord, isString, type Path, valueAt } from "./json.ts";
import { applyOps, type Op } from "./ops.ts";
import { codePointLength, growthOf, startsMidPair } from "./text.ts";

/** What a draft reads and writes. */
export type DraftSource = { read(): unknown; write(op: Op): void };

/** Holds the place of a container in the source, and follows it as the items before it come and go. */
class Place {
  readonly children = new Map<string | number, Place>();
  readonly proxy: object;
  readonly source: DraftSource;
  parent: Place | undefined;
  key: string | number;
  /** Its last value, once it has left the source. Changes to it are then no longer recorded. */
  #orphan: { value: unknown } | undefined;

  constructor(source: DraftSource, parent: Place | undefined, key: string | number, isArray: boolean) {
    this.source = source;
    this.parent = parent;
    this.key = key;
    this.proxy = new Proxy(isArray ? [] : {}, handlerFor(this));
    places.set(this.proxy, this);
  }

  get value(): unknown {
    if (this.#orphan) return this.#orphan.value;
    return this.parent ? childOf(this.parent.value, this.key) : this.source.read();
  }

  child(key: string | number): unknown {
    const value = childOf(this.value, key);
    if (!Array.isArray(value) && !isRecord(value)) return value;
    let place = this.children.get(key);
    if (!place || Array.isArray(place.proxy) !== Array.isArray(value)) {
      place = new Place(this.source, this, key, Array.isArray(value));
      this.children.set(key, place);
    }
    return place.proxy;
  }

  /** Applies an op whose path starts here. */
  write(op: Op): void {
    if (this.#orphan) {
      this.follow(op);
      this.#orphan.value = applyOps(this.#orphan.value, [op]);
    } else if (this.parent) this.parent.write({ ...op, path: [this.key, ...op.path] });
    else {
      this.follow(op);
      this.source.write(op);
    }
  }

  /** Moves the places below to where they will be after the op. */
  follow(op: Op, depth = 0): void {
    const key = op.path[depth];
    if (key === undefined) for (const key of [...this.children.keys()]) this.#release(key);
    else if (depth < op.path.length - 1) this.children.get(key)?.follow(op, depth + 1);
    else {
      if (op.op !== "add") this.#release(key);
      if (op.op !== "replace" && typeof key === "number") this.#shift(key, op.op === "add" ? 1 : -1);
    }
  }

  #release(key: string | number): void {
    const place = this.children.get(key);
    if (place) place.#orphan = { value: place.value };
    this.children.delete(key);
  }

  #shift(from: number, by: number): void {
    if (from >= (this.value as unknown[]).length) return;
    const moved = [...this.children.values()].filter(({ key }) => (key as number) >= from);
    for (const { key } of moved) this.children.delete(key);
    for (const place of moved) {
      place.key = (place.key as number) + by;
      this.children.set(place.key, place);
    }
  }
}

const places = new WeakMap<object, Place>();

/** A deep copy without drafts, so that the source never holds an object that its giver can still change. */
function detach(value: unknown): unknown {
  const raw = places.get(value as object)?.value ?? value;
  if (Array.isArray(raw)) return Array.from(raw, detach);
  if (!isRecord(raw)) return raw;
  return Object.fromEntries(Object.entries(raw).map(([key, field]) => [key, detach(field)]));
}

function splice(place: Place, start: number, count: number, items: readonly unknown[]): unknown[] {
  const values = items.map(detach);
  const removed = (place.value as unknown[]).slice(start, start + count);
  for (let left = removed.length; left > 0; left--) place.write({ op: "remove", path: [start + left - 1] });
  values.forEach((value, index) => void place.write({ op: "add", path: [start + index], value }));
  return removed.map(detach);
}

/** The built-in ones would record a write for every item that they move. */
function arrayMethod(place: Place, name: string): ((...args: never[]) => unknown) | undefined {
  const length = () => (place.value as unknown[]).length;
  const insert = (start: number, items: unknown[]) => {
    splice(place, start, 0, items);
    return length();
  };
  if (name === "push") return (...items: unknown[]) => insert(length(), items);
  if (name === "unshift") return (...items: unknown[]) => insert(0, items);
  if (name === "shift") return () => splice(place, 0, 1, [])[0];
  if (name === "pop") return () => splice(place, Math.max(0, length() - 1), 1, [])[0];
  if (name !== "splice") return undefined;
  return (start: number, count = length(), ...items: unknown[]) =>
    splice(place, start < 0 ? Math.max(0, length() + start) : Math.min(start, length()), Math.max(0, count), items);
}

function assign(place: Place, key: string | number, given: unknown): void {
  const container = place.value;
  if (Array.isArray(container)) {
    const holes = (length: number) => new Array(Math.max(0, length - container.length)).fill(null);
    if (key === "length")
      return void splice(place, Math.min(given as number, container.length), Infinity, holes(given as number));
    if (typeof key === "number" && key >= container.length)
      return void splice(place, container.length, 0, [...holes(key), given]);
  }
  const old = childOf(container, key);
  if (Object.is(old, given) || (given !== undefined && place.children.get(key)?.proxy === given)) return;
  const growth = isString(old) && isString(given) && growthOf(old, given);
  if (growth) place.write({ op: "add", path: [key, growth.position], value: growth.suffix });
  else if (given === undefined && isString(key)) place.write({ op: "remove", path: [key] });
  else place.write({ op: "replace", path: [key], value: detach(given) });
}

function handlerFor(place: Place): ProxyHandler<object> {
  const keyFor = (target: object, name: string) => (Array.isArray(target) && /^\d+$/.test(name) ? Number(name) : name);
  return {
    get(target, name) {
      const value = place.value as object;
      if (!isString(name)) return Reflect.get(value, name);
      if (Array.isArray(target) && name === "length") return Reflect.get(value, name);
      if (Object.hasOwn(value, name)) return place.child(keyFor(target, name));
      if (name === "__proto__") return undefined;
      return (Array.isArray(target) && arrayMethod(place, name)) || Reflect.get(value, name);
    },
    set(target, name, value) {
      if (isString(name)) assign(place, keyFor(target, name), value);
      return isString(name);
    },
    deleteProperty(target, name) {
      if (isString(name) && Object.hasOwn(place.value as object, name)) assign(place, keyFor(target, name), undefined);
      return true;
    },
    has: (_, name) => name in (place.value as object),
    ownKeys: () => Reflect.ownKeys(place.value as object),
    getOwnPropertyDescriptor(target, name) {
      if (!isString(name) || !Object.hasOwn(place.value as object, name)) return undefined;
      if (Array.isArray(target) && name === "length")
        return { value: (place.value as unknown[]).length, writable: true };
      return { value: place.child(keyFor(target, name)), writable: true, enumerable: true, configurable: true };
    },
    defineProperty: () => false,
    setPrototypeOf: () => false,
    preventExtensions: () => false,
  };
}

/** An object that reads like the source's value and turns every mutation into an op. */
export type Draft<T> = {
  readonly root: T;
  /** To be called before the source applies an op that did not come through the draft. */
  follow(op: Op): void;
};

export function createDraft<T>(source: DraftSource): Draft<T> {
  const value = source.read();
  if (!Array.isArray(value) && !isRecord(value))
    throw new Error("statewire: cannot record mutations on primitive state");
  const place = new Place(source, undefined, "", Array.isArray(value));
  return { root: place.proxy as T, follow: (op) => place.follow(op) };
}

/** Runs `mutate` on a draft of `state`, which is left as it was. */
export function produce<T>(state: T, mutate: (draft: T) => void): { state: T; ops: Op[] } {
  const result = { state, ops: [] as Op[] };
  const owned = new WeakSet<object>();
  const write = (op: Op) => {
    result.state = applyOps(result.state, [op], owned);
    result.ops.push(op);
  };
  mutate(createDraft<T>({ read: () => result.state, write }).root);
  return result;
}

/** The op that appends to the string at `path`. */
export function appendOp(root: unknown, path: Path, suffix: string): Op {
  const text = valueAt(root, path);
  if (!isString(text))
    throw new TypeError(`statewire: cannot append to ${JSON.stringify(path)}, which is not a string`);
  // The first half of the pair went out as U+FFFD, so the whole text goes again.
  if (startsMidPair(suffix)) return { op: "replace", path, value: text + suffix };
  return { op: "add", path: [...path, codePointLength(text)], value: suffix };
}

/** Streams text: records one append to the string at `parent[key]` of a draft, at a cost of the suffix alone. */
export function append<Key extends string | number>(
  parent: { readonly [Name in Key]: string },
  key: Key,
  suffix: string,
): void {
  const place = places.get(parent);
  if (!place) throw new TypeError("statewire: append needs a draft");
  if (!isString(suffix)) throw new TypeError("statewire: append needs a string suffix");
  const op = appendOp(place.value, [key], suffix);
  if (suffix !== "") place.write(op);
}
