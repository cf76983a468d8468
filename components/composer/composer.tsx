import "./composer.css";
import { useAui } from "@assistant-ui/react";
import { ArrowUp, Square } from "lucide-react";
import { t } from "#i18n";
import type { SendBehavior } from "../../lib/model/run.ts";
import { useWatch } from "../../lib/react/use-watch.ts";
import { useOpenThread, useThread } from "../../lib/react/worker/thread-context.tsx";
import { focusComposer } from "../panel/commands.tsx";
import { attempt } from "../panel/trouble.tsx";
import { FOLDER_ID } from "../thread/folder-field.tsx";
import { Button, IconButton } from "../ui/button.tsx";
import { Form } from "../ui/form.tsx";
import { AttachMenu } from "./attach-menu.tsx";
import { Chips } from "./chips.tsx";
import { ComposerInput } from "./composer-input.tsx";
import { ModelButton } from "./model-button.tsx";

export function Composer() {
  const aui = useAui();
  const { draft } = useOpenThread();
  const running = useThread((view) => view.status === "running");
  const live = useThread((view) => view.status === "running" || view.status === "input-required");
  const can = useThread((view) => view.capabilities);
  const stoppable = running || can.includes("stop-waiting");
  const hasChips = useThread((view) => view.draft.attachments.length > 0);
  const hasText = useWatch(draft.state, ({ text }) => /\S/.test(text));
  const written = hasText || hasChips;
  const offers = {
    queue: true,
    auto: true,
    steer: live && can.includes("steer"),
    preempt: running && can.includes("preempt"),
  };

  const send = (behavior: SendBehavior) => {
    const folder = document.querySelector<HTMLInputElement>(`#${FOLDER_ID} input`);
    if (folder?.reportValidity() === false) return;
    focusComposer();
    attempt(draft.send(offers[behavior] ? behavior : "queue"));
  };

  const stop = () => {
    aui.thread.cancelRun();
    focusComposer();
  };

  return (
    <Form
      className="composer"
      onSubmit={() => send("queue")}
      onKeyDown={({ key, ctrlKey, metaKey }) => key === "." && (ctrlKey || metaKey) && stoppable && stop()}
    >
      <Chips />
      <ComposerInput placeholder={t(live ? "composer.hintLive" : "composer.hint")} onSend={send} />
      <div className="composer-bar">
        <AttachMenu />
        <ModelButton />
        <span className="composer-gap" />
        {written && offers.steer && (
          <Button size="small" variant="quiet" title={t("composer.steerHint")} onClick={() => send("steer")}>
            {t("composer.steer")}
          </Button>
        )}
        {written && offers.preempt && (
          <Button size="small" variant="quiet" title={t("composer.interruptHint")} onClick={() => send("preempt")}>
            {t("composer.interrupt")}
          </Button>
        )}
        {stoppable && (
          <IconButton
            once
            className="round stop"
            variant="secondary"
            icon={Square}
            label={t("composer.stop")}
            onClick={stop}
          />
        )}
        <IconButton
          className="round"
          type="submit"
          variant="primary"
          icon={ArrowUp}
          label={t("composer.send")}
          disabled={!written}
        />
      </div>
    </Form>
  );
}
