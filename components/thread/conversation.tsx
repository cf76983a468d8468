import "./thread.css";
// A namespace such as `ThreadPrimitive` cannot be tree-shaken, so the large ones stay out of the first load.
import { ArrowDown } from "lucide-react";
import { useEffect, useLayoutEffect, useState } from "react";
import { t } from "#i18n";
import { showsHead } from "../../lib/react/thread/convert-window.ts";
import { useWatch } from "../../lib/react/use-watch.ts";
import { useOpenThread, useThread } from "../../lib/react/worker/thread-context.tsx";
import { IconButton } from "../ui/button.tsx";
import { Messages } from "./messages.tsx";
import { Requests } from "./requests.tsx";
import { Scroller } from "./scroller.ts";
import { Setup } from "./setup.tsx";

function Empty() {
  const state = useThread(({ messages, runs, outbox, fresh, unmade, loading, link }) => {
    if (unmade) return "setup";
    if (messages.length + runs.length + outbox.length > 0) return undefined;
    if (fresh) return "setup";
    if ("problem" in link) return "notCached";
    return loading ? "loading" : "empty";
  });
  if (state === "setup") return <Setup />;
  return (
    state && (
      <p className="log-empty muted" data-state={state}>
        {t(`thread.${state}`)}
      </p>
    )
  );
}

function Edge({ side }: { side: "before" | "after" }) {
  const state = useThread(({ more, link }) => more[side] && ("problem" in link ? "moreOffline" : "loading"));
  return state && <p className="log-edge muted">{t(`thread.${state}`)}</p>;
}

/** Stands where the reply will be. It is gone by the first token, so nothing animates while one streams. */
function Awaited() {
  const awaited = useThread((view) => {
    const last = view.messages.at(-1);
    return view.status === "running" && showsHead(view) && (last?.role !== "assistant" || last.parts.length === 0);
  });
  return awaited && <span className="dot awaited" data-tone="info" />;
}

function ToLatest({ scroller }: { scroller: Scroller }) {
  const following = useWatch(scroller.following);
  const atHead = useThread(showsHead);
  if (following && atHead) return null;
  return (
    <IconButton
      className="to-latest"
      variant="secondary"
      icon={ArrowDown}
      label={t("thread.toLatest")}
      onClick={scroller.follow}
    />
  );
}

/** A scroll that waits for the frame's own layout costs a second frame, for its event. */
function KeepUp({ scroller }: { scroller: Scroller }) {
  useThread((view) => view.messages);
  useLayoutEffect(scroller.keepUp);
  return null;
}

export function Conversation() {
  const { link, draft } = useOpenThread();
  const [scroller] = useState(() => new Scroller(link));
  const running = useWatch(link.transcript, (view) => view.status === "running");
  const following = useWatch(scroller.following);
  useEffect(() => draft.sent.subscribe(scroller.follow), [draft, scroller]);
  return (
    <div className="conversation">
      <div
        ref={scroller.attach}
        className="log"
        role="log"
        aria-label={t("thread.log")}
        aria-busy={running}
        data-following={following || undefined}
        // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
        tabIndex={0}
      >
        <div className="log-content">
          <Edge side="before" />
          <Empty />
          <Messages />
          <Edge side="after" />
          <Awaited />
          <Requests />
        </div>
      </div>
      <ToLatest scroller={scroller} />
      <KeepUp scroller={scroller} />
    </div>
  );
}
