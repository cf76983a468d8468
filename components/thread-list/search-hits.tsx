import { useCallback } from "react";
import { t } from "#i18n";
import type { ThreadKey } from "../../lib/model/thread.ts";
import { app } from "../../lib/react/worker/app.ts";
import { useQuery } from "../panel/use-query.ts";
import { ProblemNotice } from "../ui/problem.tsx";

function Marked({ text, query }: { text: string; query: string }) {
  const words = query.match(/[\p{L}\p{N}]+/gu);
  if (!words) return text;
  const pieces = text.split(new RegExp(`(${words.join("|")})`, "iu"));
  return pieces.map((piece, index) => (index % 2 ? <mark key={index}>{piece}</mark> : piece));
}

type SearchHitsProps = { query: string; onOpen(key: ThreadKey, messageId?: string): void };

export function SearchHits({ query, onOpen }: SearchHitsProps) {
  const { value: hits, problem } = useQuery(useCallback(() => app.call("search", { query }), [query]));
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
                <Marked text={snippet} query={query} />
              </span>
            )}
          </button>
        </li>
      ))}
    </ul>
  );
}
