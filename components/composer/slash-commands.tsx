import { type KeyboardEvent, useId, useState } from "react";
import { t } from "#i18n";
import type { SlashCommand } from "../../lib/model/work.ts";
import { useOpenThread, useThread } from "../../lib/react/worker/thread-context.tsx";
import { focusComposer } from "../panel/commands.tsx";
import { attempt } from "../panel/trouble.tsx";

function matching(commands: readonly SlashCommand[] | undefined, text: string): SlashCommand[] {
  const typed = /^\/(\S*)$/.exec(text)?.[1]?.toLowerCase();
  if (!commands || typed === undefined) return [];
  const place = ({ name }: SlashCommand) => name.toLowerCase().indexOf(typed);
  return commands
    .filter((command) => place(command) >= 0)
    .sort((a, b) => place(a) - place(b) || a.name.length - b.name.length);
}

const reveal = (option: HTMLElement | null) => void option?.scrollIntoView({ block: "nearest" });

/** Completes a `/name` at the start of the draft from the agent's commands and skills. */
export function useSlashCommands(text: string) {
  const id = useId();
  const { draft } = useOpenThread();
  const commands = useThread((view) => view.work?.commands);
  const [cursor, setCursor] = useState<{ text: string; index: number; closed?: boolean }>();
  const { index = 0, closed = false } = cursor?.text === text ? cursor : {};
  const matches = closed ? [] : matching(commands, text);
  const active = matches[index];

  const complete = ({ name }: SlashCommand) => {
    attempt(draft.type(`/${name} `));
    focusComposer();
  };

  const takesKey = (event: KeyboardEvent): boolean => {
    if (!active || event.shiftKey) return false;
    const step = { ArrowDown: 1, ArrowUp: matches.length - 1 }[event.key];
    if (step !== undefined) setCursor({ text, index: (index + step) % matches.length });
    else if (event.key === "Escape") setCursor({ text, index, closed: true });
    else if (event.key === "Tab" || (event.key === "Enter" && text !== `/${active.name}`)) complete(active);
    else return false;
    event.preventDefault();
    return true;
  };

  const list = active && (
    <div id={id} className="slash-commands" role="listbox" aria-label={t("composer.commands")} tabIndex={0}>
      {matches.map((command) => (
        <button
          key={`${command.kind}/${command.name}`}
          ref={command === active ? reveal : undefined}
          id={command === active ? `${id}-active` : undefined}
          type="button"
          className="menu-item"
          role="option"
          aria-selected={command === active}
          tabIndex={-1}
          onClick={() => complete(command)}
        >
          <code>/{command.name}</code>
          <span className="hint truncate">
            {[command.argumentHint, command.description].filter(Boolean).join(" · ")}
          </span>
        </button>
      ))}
    </div>
  );
  return { list, takesKey, inputProps: active && { "aria-controls": id, "aria-activedescendant": `${id}-active` } };
}
