import { useCallback, useEffect, useState } from "react";
import { t } from "#i18n";
import { type ThreadKey, threadKey } from "../../lib/model/thread.ts";
import type { SearchHit } from "../../lib/model/view.ts";
import { app } from "../../lib/react/worker/app.ts";
import { useQuery } from "../panel/use-query.ts";
import { ProblemNotice } from "../ui/problem.tsx";
import { plainSnippet } from "./plain-snippet.ts";

function Marked({ text, query }: { text: string; query: string }) {
  const words = query.match(/[\p{L}\p{N}]+/gu);
  if (!words) return text;
  const pieces = text.split(new RegExp(`(${words.join("|")})`, "iu"));
  return pieces.map((piece, index) => (index % 2 ? <mark key={index}>{piece}</mark> : piece));
}

/** Servers are asked only once the user pauses. */
const PAUSE_MS = 250;

/** What the servers find, which covers threads that were never opened here. One that cannot search adds nothing. */
function useServerHits(query: string): readonly SearchHit[] {
  const [found, setFound] = useState<{ query: string; hits: readonly SearchHit[] }>();
  useEffect(() => {
    let hits: readonly SearchHit[] = [];
    let isCurrent = true;
    const ask = async ({ id }: { id: string }) => {
      const rows = await app.call("connection/search", { id, query }).catch(() => []);
      if (!isCurrent) return;
      hits = [
        ...hits,
        ...rows.map(({ title, snippet, ...row }) => ({ thread: threadKey(id, row.id), title, snippet })),
      ];
      setFound({ query, hits });
    };
    const timer = setTimeout(() => app.get().connections.map(ask), PAUSE_MS);
    return () => {
      clearTimeout(timer);
      isCurrent = false;
    };
  }, [query]);
  return found?.query === query ? found.hits : [];
}

type SearchHitsProps = { query: string; onOpen(key: ThreadKey, messageId?: string): void };

export function SearchHits({ query, onOpen }: SearchHitsProps) {
  const { value: stored, problem } = useQuery(useCallback(() => app.call("search", { query }), [query]));
  const served = useServerHits(query).filter((hit) => !stored?.some(({ thread }) => thread === hit.thread));
  const hits = stored && [...stored, ...served];
  if (problem) return <ProblemNotice role="alert" problem={problem} />;
  if (hits?.length === 0) return <p className="switcher-note muted">{t("threads.noHits")}</p>;
  return (
    <ul className="plain-list switcher-list" aria-label={t("threads.hits")}>
      {hits?.map(({ thread, title, messageId, snippet }) => (
        <li key={`${thread}\n${messageId}`}>
          <button type="button" className="thread-choice search-hit" onClick={() => onOpen(thread, messageId)}>
            <span className="truncate" dir="auto">
              <Marked text={title ?? t("ui.untitled")} query={query} />
            </span>
            {snippet && (
              <span className="hint" dir="auto">
                <Marked text={plainSnippet(snippet)} query={query} />
              </span>
            )}
          </button>
        </li>
      ))}
    </ul>
  );
}
