import browser from "webextension-polyfill";
import { parseThreadKey } from "../../lib/model/thread.ts";
import { newThread, shownThread } from "../../lib/react/worker/navigation.ts";
import { showDialog } from "./dialogs.tsx";
import { onDemand } from "./on-demand.tsx";
import { attempt } from "./trouble.tsx";

export const COMPOSER_ID = "composer-input";

const Switcher = onDemand(async () => (await import("../thread-list/switcher.tsx")).Switcher);
const NeedsDialog = onDemand(async () => (await import("./needs-dialog.tsx")).NeedsDialog);
const ShortcutsDialog = onDemand(async () => (await import("./shortcuts-dialog.tsx")).ShortcutsDialog);

export const showThreads = () => showDialog("threads", (close) => <Switcher onClose={close} />);
export const showNeeds = () => showDialog("needs", (close) => <NeedsDialog onClose={close} />);
export const showShortcuts = () => showDialog("shortcuts", (close) => <ShortcutsDialog onClose={close} />);
export const showOptions = () => attempt(browser.runtime.openOptionsPage());
export const focusComposer = (): void => document.getElementById(COMPOSER_ID)?.focus();

/** A thread that is still fresh is kept, since it is not listed and its draft could not be found again. */
export function startThread(): void {
  const link = shownThread.get()?.link;
  if (!link) return;
  const { fresh, outbox } = link.view.get();
  if (fresh && outbox.length === 0 && !shownThread.get()?.draft.state.get().offered) focusComposer();
  else attempt(newThread(parseThreadKey(link.key).connectionId));
}
