import { ThreadPrimitiveMessages } from "@assistant-ui/core/react";
import { useAuiState } from "@assistant-ui/react";
import { useEffect, useState } from "react";
import { t } from "#i18n";
import { MAX_WINDOW_SIDE, type ThreadKey } from "../../lib/model/thread.ts";
import { connectThread, type OpenThread } from "../../lib/react/worker/navigation.ts";
import { ThreadProvider, useOpenThread, useThread } from "../../lib/react/worker/thread-context.tsx";
import { reportError } from "../panel/trouble.tsx";
import { MessageContent } from "../thread/message.tsx";
import { Button } from "../ui/button.tsx";

const Message = () => <MessageContent message={useAuiState(({ message }) => message)} />;
const renderMessage = () => <Message />;

function Messages() {
  const { window } = useOpenThread().link;
  const earlier = useThread(({ more, messages }) => more.before && messages.length < MAX_WINDOW_SIDE);
  const note = useThread(
    ({ messages, loading }) => messages.length === 0 && (loading ? "thread.loading" : "work.noOutput"),
  );
  const showEarlier = () => window.set({ ...window.get(), before: Math.min(MAX_WINDOW_SIDE, 2 * window.get().before) });
  return (
    <div className="stack delegate">
      {note && <p className="hint">{t(note)}</p>}
      {earlier && (
        <Button size="small" onClick={showEarlier}>
          {t("work.earlier")}
        </Button>
      )}
      <ThreadPrimitiveMessages>{renderMessage}</ThreadPrimitiveMessages>
    </div>
  );
}

/** A subagent's messages, through a port of their own. */
export function DelegateTranscript({ threadKey, ns }: { threadKey: ThreadKey; ns: string }) {
  const [thread, setThread] = useState<OpenThread>();
  useEffect(() => {
    const opened = connectThread(threadKey, { ns });
    setThread(opened);
    return () => void opened.link.close();
  }, [threadKey, ns]);
  if (!thread) return null;
  return (
    <ThreadProvider thread={thread} onError={reportError}>
      <Messages />
    </ThreadProvider>
  );
}
