import type { ClientOutput } from "@assistant-ui/store";
import { shallowEqual } from "@assistant-ui/store/client";
import { useEffect, useRef } from "react";
import type { ComposerDraft, ComposerStorage } from "./types.ts";

export type ComposerClient = ReturnType<ClientOutput<"thread">["composer"]>;

/** Puts a draft in a composer, ahead of whatever has been written there since. */
export function restoreDraft(composer: ComposerClient, draft: ComposerDraft, onError: (error: Error) => void): void {
  composer.setText([draft.text, composer.getState().text].filter(Boolean).join("\n\n"));
  for (const attachment of draft.attachments) composer.addAttachment(attachment).catch(onError);
}

/** Restores the stored draft once, and from then on mirrors the composer. */
export function useComposerStorage(
  storage: ComposerStorage | undefined,
  thread: ClientOutput<"thread">,
  onError: (error: Error) => void,
): void {
  const { text, attachments } = thread.getState().composer;
  const last = useRef<{ storage?: ComposerStorage; text: string; attachments: readonly object[] }>({
    text,
    attachments,
  });

  useEffect(() => {
    const before = last.current;
    last.current = { storage, text, attachments };
    if (!storage) return;
    if (!before.storage) {
      const draft = storage.read();
      if (draft) restoreDraft(thread.composer(), draft, onError);
    } else if (before.text !== text || !shallowEqual(before.attachments, attachments)) {
      const complete = attachments.filter((attachment) => attachment.status.type === "complete");
      if (text === "" && complete.length === 0) storage.clear();
      else storage.write({ text, attachments: complete as ComposerDraft["attachments"] });
    }
  });
}
