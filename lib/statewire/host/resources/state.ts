import { createContext, useContext, useState } from "react";
import type { Path } from "../../wire/json.ts";
import { DEFAULT_PROTOCOL } from "../../wire/names.ts";
import type { Op } from "../../wire/ops.ts";
import { HostDocument } from "../document.ts";

export type StateCtl<State> = {
  /** A `replace` with an empty path swaps the whole state. */
  apply(ops: readonly Op[]): void;
  snapshot(): State;
};

/** A recording state, seen from outside. */
export type StateHost = {
  /** Immutable. Parts that did not change keep their identity. */
  snapshot(): unknown;
  /** The paths changed since the last call, while there is a change listener. */
  takeChanged(): Path[];
  setOnChange(listener: (() => void) | null): void;
  setOnOp(listener: ((op: Op) => void) | null): void;
  /** The same state as a document, which any number of listeners and attaches may share. */
  readonly document: HostDocument;
};

/** A listener that never takes the paths must not make them pile up: past this many, the root has changed. */
const MAX_CHANGED_PATHS = 1024;

/** What the host that mounts a resource calls its main document. */
export const MainDocumentName = createContext<{ readonly protocol: string; readonly key?: readonly string[] }>({
  protocol: DEFAULT_PROTOCOL,
});

const hosts = new WeakMap<object, StateHost>();

function stateHostOf(document: HostDocument): StateHost {
  let changed: Path[] = [];
  let onChange: (() => void) | null = null;
  let onOp: ((op: Op) => void) | null = null;
  document.subscribe(({ op, isText }) => {
    onOp?.(op);
    if (!onChange) return;
    // An item that comes or goes moves those after it.
    const inSequence = isText || (op.op !== "replace" && typeof op.path.at(-1) === "number");
    if (changed.push(inSequence ? op.path.slice(0, -1) : op.path) > MAX_CHANGED_PATHS) changed = [[]];
    onChange();
  });
  return {
    document,
    snapshot: () => document.value,
    takeChanged: () => changed.splice(0),
    setOnChange(listener) {
      onChange = listener;
    },
    setOnOp(listener) {
      onOp = listener;
    },
  };
}

/** A host resource's state: a draft on which every mutation is recorded and sent as an op. */
export function useStatewireState<State>(init: () => State): readonly [State, StateCtl<State>] {
  const name = useContext(MainDocumentName);
  const [pair] = useState(() => {
    const document = new HostDocument({ ...name, main: true, value: init() });
    hosts.set(document.draft as object, stateHostOf(document));
    const ctl: StateCtl<State> = { apply: (ops) => document.apply(ops), snapshot: () => document.value };
    return [document.draft, ctl] as const;
  });
  return pair;
}

/** The source behind a state from `useStatewireState`. */
export const getStateHost = (state: object): StateHost | undefined => hosts.get(state);
