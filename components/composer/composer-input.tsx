import { type ClipboardEvent, type KeyboardEvent, useLayoutEffect, useRef } from "react";
import { t } from "#i18n";
import { PASTE_ATTACHMENT_CHARS } from "../../lib/model/limits.ts";
import type { SendBehavior } from "../../lib/model/run.ts";
import { useWatch } from "../../lib/react/use-watch.ts";
import { useOpenThread } from "../../lib/react/worker/thread-context.tsx";
import { COMPOSER_ID } from "../panel/commands.tsx";
import { reportError } from "../panel/trouble.tsx";
import { attachFiles, attachPaste } from "./attach.ts";
import { useSlashCommands } from "./slash-commands.tsx";

/** Some input methods end their composition before the Enter that confirms it, which then has this code. */
const IME_KEY_CODE = 229;

type ComposerInputProps = { placeholder: string; onSend(behavior: SendBehavior): void };

export function ComposerInput({ placeholder, onSend }: ComposerInputProps) {
  const { draft } = useOpenThread();
  const { text, offered } = useWatch(draft.state);
  const input = useRef<HTMLTextAreaElement>(null);

  useLayoutEffect(() => input.current?.focus(), []);

  // The offered text gives way to the next edit, without having to vanish before it is stored.
  useLayoutEffect(() => {
    const textarea = input.current;
    if (!offered || !textarea) return;
    const listening = new AbortController();
    const { signal } = listening;
    // Undo takes no notice of a selection, and would leave most of the message as a new draft.
    const edit = (event: InputEvent) =>
      event.inputType.startsWith("history") ? event.preventDefault() : textarea.select();
    textarea.addEventListener("beforeinput", edit, { signal });
    textarea.addEventListener("compositionstart", () => textarea.select(), { signal });
    return () => listening.abort();
  }, [offered]);

  const slash = useSlashCommands(offered ? "" : text);

  const keyDown = (event: KeyboardEvent) => {
    const modified = event.ctrlKey || event.metaKey;
    if (event.nativeEvent.isComposing || event.keyCode === IME_KEY_CODE) return;
    if (slash.takesKey(event) || event.key !== "Enter") return;
    if (event.shiftKey && !modified) return;
    event.preventDefault();
    if (modified) onSend(event.shiftKey ? "preempt" : "steer");
    else onSend("queue");
  };

  const paste = (event: ClipboardEvent) => {
    const pasted = event.clipboardData.getData("text/plain");
    const { files, types } = event.clipboardData;
    // Office programs put a picture of the selection beside its text.
    const richText = pasted !== "" && types.includes("text/html");
    if (files.length > 0 && !richText) attachFiles(draft, files);
    else if (pasted.length > PASTE_ATTACHMENT_CHARS) attachPaste(draft, t("composer.pasted"), pasted);
    else return;
    event.preventDefault();
  };

  return (
    <>
      {slash.list}
      <textarea
        {...slash.inputProps}
        ref={input}
        id={COMPOSER_ID}
        aria-label={t("composer.message")}
        placeholder={placeholder}
        dir="auto"
        rows={2}
        value={text}
        data-offered={offered || undefined}
        // React has no change event for offered text that is replaced by the same words.
        onInput={({ currentTarget }) => draft.type(currentTarget.value).catch(reportError)}
        onKeyDown={keyDown}
        onPaste={paste}
      />
    </>
  );
}
