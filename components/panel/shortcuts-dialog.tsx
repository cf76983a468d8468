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

export function ShortcutsDialog({ onClose }: { onClose(): void }) {
  return (
    <Dialog casual title={t("panel.shortcuts")} onClose={onClose}>
      <dl className="shortcuts">
        {SHORTCUTS.map(([name, keys]) => (
          <div key={name}>
            <dt>{t(`panel.shortcut.${name}`)}</dt>
            <dd>
              {keys.map((key) => (
                <kbd key={key}>{key}</kbd>
              ))}
            </dd>
          </div>
        ))}
      </dl>
    </Dialog>
  );
}
