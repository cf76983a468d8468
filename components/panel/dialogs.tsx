import type { ReactNode } from "react";
import { Cell } from "../../lib/model/watchable.ts";
import { useWatch } from "../../lib/react/use-watch.ts";

type Entry = { readonly name: string; readonly content: ReactNode };

const stack = new Cell<readonly Entry[]>([]);

/** Opens a dialog above any others. One of each name is open at a time. */
export function showDialog(name: string, render: (onClose: () => void) => ReactNode): void {
  if (stack.get().some((entry) => entry.name === name)) return;
  const close = () => stack.set(stack.get().filter((entry) => entry.name !== name));
  stack.set([...stack.get(), { name, content: render(close) }]);
}

/** Each is in a section, where its header is not a second banner of the page. */
export function Dialogs() {
  return useWatch(stack).map(({ name, content }) => <section key={name}>{content}</section>);
}
