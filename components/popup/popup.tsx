import { CheckCheck, PanelRight, Plug, Settings } from "lucide-react";
import { type ReactNode, useCallback } from "react";
import browser from "webextension-polyfill";
import { t } from "#i18n";
import type { ThreadKey } from "../../lib/model/thread.ts";
import { app, useApp } from "../../lib/react/worker/app.ts";
import { Needs } from "../inbox/needs.tsx";
import { Outbox } from "../outbox/outbox.tsx";
import { Brand } from "../ui/brand.tsx";
import { Button, IconButton } from "../ui/button.tsx";
import { Notice } from "../ui/notice.tsx";
import { ProblemNotice, problemText } from "../ui/problem.tsx";
import { useTask } from "../ui/use-task.ts";
import { isPopup, openPanel } from "./open-panel.ts";
import { Running } from "./running.tsx";
import "./popup.css";

const openOptions = () => browser.runtime.openOptionsPage();

/** Hidden by the stylesheet when its list draws nothing. */
function Section({ title, count, children }: { title: string; count: number; children: ReactNode }) {
  return (
    <section>
      <h2 className="section-title">
        {title} <span className="badge">{count}</span>
      </h2>
      {children}
    </section>
  );
}

function Calm({ connected }: { connected: boolean }) {
  return (
    <div className="popup-calm">
      {connected ? <CheckCheck /> : <Plug />}
      <h2>{t(connected ? "popup.calm" : "popup.unconnected")}</h2>
      <p className="muted">{t(connected ? "popup.calmHint" : "popup.unconnectedHint")}</p>
      {!connected && <Button onClick={openOptions}>{t("popup.connect")}</Button>}
    </div>
  );
}

export function Popup({ windowId }: { windowId: number }) {
  const { connections, needs, running, outbox, problem } = useApp((view) => view);
  const { run, problem: failure } = useTask();
  const open = useCallback((thread?: ThreadKey) => run(() => openPanel(windowId, thread)), [run, windowId]);
  const asking = needs.filter(({ kind }) => kind !== "held");
  const held = needs.length - asking.length;
  const dismiss = (
    <Button size="small" onClick={() => run(() => app.call("problem/dismiss", {}))}>
      {t("ui.dismiss")}
    </Button>
  );

  return (
    <div className="popup" data-anchored={isPopup() || undefined}>
      <header>
        <Brand />
        <IconButton icon={Settings} label={t("popup.options")} onClick={openOptions} />
        <Button variant="primary" icon={PanelRight} onClick={() => open()}>
          {t("popup.openPanel")}
        </Button>
      </header>
      <main className="stack">
        {failure && <ProblemNotice role="alert" problem={failure} />}
        {problem && <ProblemNotice problem={problem} actions={dismiss} />}
        {connections.map(
          ({ id, name, link }) =>
            link.status === "stopped" && (
              <Notice key={id} tone="danger">
                <b>{name}</b> {problemText(link.problem)}
              </Notice>
            ),
        )}
        <Section title={t("inbox.title")} count={needs.length}>
          {asking.length > 0 && <Needs needs={asking} onOpen={open} />}
          {held > 0 && <Notice tone="warning">{t("popup.held", held)}</Notice>}
        </Section>
        <Section title={t("popup.running")} count={running.length}>
          {running.length > 0 && <Running threads={running} onOpen={open} />}
        </Section>
        <Section title={t("outbox.title")} count={outbox.length}>
          <Outbox items={outbox} onOpen={open} />
        </Section>
        {needs.length + running.length + outbox.length === 0 && <Calm connected={connections.length > 0} />}
      </main>
    </div>
  );
}
