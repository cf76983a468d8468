import { useEffect } from "react";
import { focusComposer, showNeeds, showShortcuts, showThreads, startThread } from "./commands.tsx";

const WITH_MODIFIER = new Map([
  ["k", showThreads],
  ["o", startThread],
  ["i", showNeeds],
  ["/", showShortcuts],
]);

function commandFor({ key, ctrlKey, metaKey, altKey, shiftKey, target }: KeyboardEvent): (() => void) | undefined {
  if (altKey) return undefined;
  // Shift is part of some layouts' slash, but with a letter it names one of the browser's own shortcuts.
  if (ctrlKey || metaKey) return shiftKey && key !== "/" ? undefined : WITH_MODIFIER.get(key.toLowerCase());
  const typing = target instanceof Element && target.matches("input, textarea, select");
  return key === "/" && !typing ? focusComposer : undefined;
}

export function useShortcuts(): void {
  useEffect(() => {
    const listening = new AbortController();
    const run = (event: KeyboardEvent) => {
      if (event.isComposing) return;
      const command = commandFor(event);
      if ((!command && event.key !== "Escape") || document.querySelector("dialog[open]")) return;
      // Escape keeps its own effect, such as closing a menu.
      if (!command) return void import("../capture/picker-keys.ts").then(({ cancelPicker }) => cancelPicker());
      event.preventDefault();
      command();
    };
    document.addEventListener("keydown", run, { signal: listening.signal });
    return () => listening.abort();
  }, []);
}
