import { resource } from "@assistant-ui/tap";
import { useEffect, useMemo } from "react";
import { sessionNamespace } from "../../outbox/stores/backend.ts";
import { localStorageKeys, requireLocalStorage } from "../../outbox/stores/local-storage.ts";
import { useFixedPrincipal } from "../../statewire/storage/use-session.ts";
import type { ComposerDraft, ComposerStorage } from "../thread/types.ts";

const NAMESPACE = "aui:composer-draft:";
const DEFAULT_TTL_MS = 7 * 24 * 60 * 60 * 1000;
const DEFAULT_MAX = 50;

type StoredDraft = ComposerDraft & { readonly savedAt: number };

function parse(text: string): Partial<StoredDraft> | null {
  try {
    return JSON.parse(text);
  } catch {
    return null;
  }
}

/** Removes a draft that it cannot read. */
function readDraft(key: string): StoredDraft | undefined {
  const stored = localStorage.getItem(key);
  if (stored === null) return undefined;
  const { text, attachments, savedAt } = parse(stored) ?? {};
  if (typeof text === "string" && Array.isArray(attachments) && typeof savedAt === "number") {
    return { text, attachments, savedAt };
  }
  localStorage.removeItem(key);
  return undefined;
}

function sweep(prefix: string, ttl: number, max: number): void {
  const newestFirst = localStorageKeys()
    .filter((key) => key.startsWith(prefix))
    .map((key) => ({ key, savedAt: readDraft(key)?.savedAt ?? 0 }))
    .sort((a, b) => b.savedAt - a.savedAt);
  newestFirst.forEach(({ key, savedAt }, place) => {
    if (place >= max || Date.now() - savedAt > ttl) localStorage.removeItem(key);
  });
}

function draftStorage(key: string, ttl: number): ComposerStorage {
  const clear = () => localStorage.removeItem(key);
  return {
    read() {
      const draft = readDraft(key);
      if (!draft || Date.now() - draft.savedAt > ttl) return undefined;
      return { text: draft.text, attachments: draft.attachments };
    },
    write({ text, attachments }) {
      if (text === "" && attachments.length === 0) return clear();
      // A `File` has no JSON. A complete attachment's content does not need it.
      const kept = attachments.map(({ file: _file, ...attachment }) => attachment);
      localStorage.setItem(key, JSON.stringify({ text, attachments: kept, savedAt: Date.now() }));
    },
    clear,
  };
}

function useComposerDrafts(options: LocalStorageComposerDrafts.Options): ComposerStorage {
  const { threadId, principal, ttl = DEFAULT_TTL_MS, max = DEFAULT_MAX } = options;
  requireLocalStorage("LocalStorageComposerDrafts");
  useFixedPrincipal(principal);
  const prefix = sessionNamespace(NAMESPACE, principal);
  useEffect(() => sweep(prefix, ttl, max), [prefix, ttl, max]);
  return useMemo(() => draftStorage(prefix + encodeURIComponent(threadId), ttl), [prefix, threadId, ttl]);
}

/** Keeps a thread's composer draft in localStorage. */
export const LocalStorageComposerDrafts = resource(useComposerDrafts);

export declare namespace LocalStorageComposerDrafts {
  type Options = {
    readonly threadId: string;
    readonly principal: string;
    /** Milliseconds for which a draft is kept: 7 days by default. */
    readonly ttl?: number;
    /** How many of the principal's drafts are kept: 50 by default. */
    readonly max?: number;
  };
}
