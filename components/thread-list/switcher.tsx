import "./thread-list.css";
import { Archive, Upload } from "lucide-react";
import { type KeyboardEvent, useRef, useState } from "react";
import { t } from "#i18n";
import { type Problem, problemOf } from "../../lib/model/problem.ts";
import type { ThreadKey } from "../../lib/model/thread.ts";
import { openThread } from "../../lib/react/worker/navigation.ts";
import { attempt } from "../panel/trouble.tsx";
import { Button } from "../ui/button.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { ProblemNotice } from "../ui/problem.tsx";
import { SearchHits } from "./search-hits.tsx";
import { ThreadRows } from "./thread-rows.tsx";
import { importThreads } from "./transfer.ts";

/** Arrows walk from the search field down the rows, and Enter in the field opens the first. */
function walk(event: KeyboardEvent<HTMLElement>): void {
  const stops = [...event.currentTarget.querySelectorAll<HTMLElement>("[type=search], .thread-choice")];
  const at = stops.indexOf(event.target as HTMLElement);
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (at < 0 || event.nativeEvent.isComposing) return;
  if (step) stops[at + step]?.focus();
  else if (event.key === "Enter" && at === 0) stops[1]?.click();
  else return;
  event.preventDefault();
}

/** The thread list, which is also the search. */
export function Switcher({ onClose }: { onClose(): void }) {
  const [query, setQuery] = useState("");
  const [archived, setArchived] = useState(false);
  const [problem, setProblem] = useState<Problem>();
  const picker = useRef<HTMLInputElement>(null);
  const fail = (error: unknown) => setProblem(problemOf(error));
  const open = (key: ThreadKey, messageId?: string) => {
    onClose();
    attempt(openThread(key, messageId));
  };
  return (
    <Dialog casual className="switcher" title={t(archived ? "threads.archived" : "panel.threads")} onClose={onClose}>
      <search onKeyDown={walk}>
        <input
          type="search"
          className="input"
          dir="auto"
          aria-label={t("threads.search")}
          placeholder={t("threads.search")}
          value={query}
          onChange={({ target }) => setQuery(target.value)}
        />
        {problem && <ProblemNotice role="alert" problem={problem} />}
        {query.trim() ? (
          <SearchHits query={query.trim()} onOpen={open} />
        ) : (
          <ThreadRows key={String(archived)} archived={archived} onOpen={open} onError={fail} />
        )}
      </search>
      <footer>
        <Button
          size="small"
          variant="quiet"
          icon={Archive}
          aria-pressed={archived}
          onClick={() => setArchived(!archived)}
        >
          {t("threads.archived")}
        </Button>
        <Button size="small" variant="quiet" icon={Upload} onClick={() => picker.current?.click()}>
          {t("threads.import")}
        </Button>
        <input
          ref={picker}
          type="file"
          accept=".json,application/json"
          hidden
          onChange={({ target }) => {
            const file = target.files?.[0];
            if (file) importThreads(file).then(([key]) => key && open(key), fail);
            target.value = "";
          }}
        />
      </footer>
    </Dialog>
  );
}
