import { waitingMessages } from "../../lib/model/run.ts";
import { useWatch } from "../../lib/react/use-watch.ts";
import { useApp } from "../../lib/react/worker/app.ts";
import { openThread } from "../../lib/react/worker/navigation.ts";
import { useOpenThread, useThread } from "../../lib/react/worker/thread-context.tsx";
import { Outbox } from "../outbox/outbox.tsx";
import { attempt } from "../panel/trouble.tsx";
import { Queue } from "./queue.tsx";

/** This thread's unsettled messages and then the others'. One that the thread already shows is left out. */
function Unsettled() {
  const { link } = useOpenThread();
  const { messages, runs } = useWatch(link.transcript);
  const own = useThread((view) => view.outbox);
  const offline = useThread((view) => "problem" in view.link);
  const all = useApp((view) => view.outbox);
  const shown = new Set([...messages, ...waitingMessages(runs[0])].map(({ id }) => id));
  const items = [...own.filter(({ id }) => !shown.has(id)), ...all.filter(({ thread }) => thread !== link.key)];
  return (
    <div className="unsettled">
      <Outbox items={items} current={link.key} explained={offline} onOpen={(key) => attempt(openThread(key))} />
    </div>
  );
}

/** Every message that is not in the transcript yet. */
export function Tray() {
  return (
    <>
      <Queue />
      <Unsettled />
    </>
  );
}
