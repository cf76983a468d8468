import { useEffect, useState } from "react";
import browser, { type Commands } from "webextension-polyfill";
import { t } from "#i18n";
import { Dialog } from "../ui/dialog.tsx";

const MODIFIER = navigator.userAgent.includes("Mac") ? "⌘" : "Ctrl";

const SHORTCUTS = [
  ["send", ["Enter"]],
  ["newLine", ["Shift", "Enter"]],
  ["steer", [MODIFIER, "Enter"]],
  ["interrupt", [MODIFIER, "Shift", "Enter"]],
  ["stop", [MODIFIER, "."]],
  ["threads", [MODIFIER, "K"]],
  ["newThread", [MODIFIER, "O"]],
  ["needs", [MODIFIER, "I"]],
  ["compose", ["/"]],
  ["list", [MODIFIER, "/"]],
] as const;

function Shortcut({ label, keys }: { label: string; keys: readonly string[] }) {
  return (
    <div>
      <dt>{label}</dt>
      <dd>
        {keys.map((key) => (
          <kbd key={key}>{key}</kbd>
        ))}
      </dd>
    </div>
  );
}

export function ShortcutsDialog({ onClose }: { onClose(): void }) {
  // The user can change the keys of these, and another extension may have taken them.
  const [commands, setCommands] = useState<Commands.Command[]>([]);
  useEffect(() => void browser.commands.getAll().then(setCommands), []);
  return (
    <Dialog casual title={t("panel.shortcuts")} onClose={onClose}>
      <dl className="shortcuts">
        {SHORTCUTS.map(([name, keys]) => (
          <Shortcut key={name} label={t(`panel.shortcut.${name}`)} keys={keys} />
        ))}
        {commands.map(
          ({ name, description, shortcut }) =>
            description && shortcut && <Shortcut key={name} label={description} keys={shortcut.split("+")} />,
        )}
      </dl>
    </Dialog>
  );
}
