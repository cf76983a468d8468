import "./panel.css";
import { useWatch } from "../../lib/react/use-watch.ts";
import { shownThread } from "../../lib/react/worker/navigation.ts";
import { ThreadProvider, useThread } from "../../lib/react/worker/thread-context.tsx";
import { Composer } from "../composer/composer.tsx";
import { DropZone } from "../composer/drop-zone.tsx";
import { Tray } from "../composer/tray.tsx";
import { Conversation } from "../thread/conversation.tsx";
import { Status } from "../thread/status.tsx";
import { Dialogs } from "./dialogs.tsx";
import { Header } from "./header.tsx";
import { onDemand } from "./on-demand.tsx";
import { reportError, Trouble } from "./trouble.tsx";
import { useShortcuts } from "./use-shortcuts.ts";

const FirstRun = onDemand(async () => (await import("./first-run.tsx")).FirstRun);

const WorkBar = onDemand(async () => (await import("../work/work-bar.tsx")).WorkBar);

function Work() {
  const work = useThread((view) => view.work);
  return work && <WorkBar work={work} />;
}

export function Panel() {
  const thread = useWatch(shownThread);
  useShortcuts();
  if (!thread) return <FirstRun />;
  return (
    <>
      <ThreadProvider key={thread.link.key} thread={thread} onError={reportError}>
        <div className="panel">
          <Header />
          <main>
            <Conversation />
            <div className="dock">
              <Trouble />
              <Work />
              <Tray />
              <Status />
              <Composer />
            </div>
            <DropZone />
          </main>
        </div>
      </ThreadProvider>
      <Dialogs />
    </>
  );
}
