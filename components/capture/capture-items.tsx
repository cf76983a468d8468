import { Circle, CircleOff } from "lucide-react";
import { useEffect, useState } from "react";
import { t } from "#i18n";
import type { CaptureKind } from "../../lib/model/attachment.ts";
import { ProblemError, problemOf } from "../../lib/model/problem.ts";
import { app, useApp } from "../../lib/react/worker/app.ts";
import { useOpenThread } from "../../lib/react/worker/thread-context.tsx";
import { ICONS } from "../composer/chips.tsx";
import { focusComposer } from "../panel/commands.tsx";
import { showDialog } from "../panel/dialogs.tsx";
import { attempt } from "../panel/trouble.tsx";
import { Confirm } from "../ui/dialog.tsx";
import { MenuItem } from "../ui/menu.tsx";
import { askForAccess, type PageTab, pageTab } from "./page-tab.ts";
import { withPickerKeys } from "./picker-keys.ts";

const KINDS = ["element", "screenshot", "selection", "page", "link"] as const;

type Reading = (tabId: number) => Promise<unknown>;

function offerAccess(tab: PageTab, reading: Reading): void {
  async function allow(): Promise<void> {
    if (!(await askForAccess(tab))) throw new ProblemError("page-permission");
    // A gesture does not outlast the browser's prompt, so the site is offered anew once its address is known.
    await (tab.url ? reading(tab.id) : read(reading));
  }
  showDialog("access", (close) => (
    <Confirm
      title={t("capture.allowTitle")}
      action={t("capture.allow")}
      onClose={close}
      onConfirm={() => {
        close();
        attempt(allow());
      }}
    >
      <p>{tab.url ? t("capture.allowSite", { site: new URL(tab.url).hostname }) : t("capture.allowUnknown")}</p>
    </Confirm>
  ));
}

async function read(reading: Reading): Promise<void> {
  const tab = await pageTab();
  if (!tab) throw new ProblemError("page-restricted");
  await reading(tab.id).catch((error) => {
    if (problemOf(error).code !== "page-permission") throw error;
    offerAccess(tab, reading);
  });
}

/** The menu items that add something from the page. They ask for the site when they need it. */
export function CaptureItems() {
  const { link } = useOpenThread();
  const [tab, setTab] = useState<PageTab>();
  useEffect(() => void pageTab().then(setTab), []);
  const isRecorded = useApp((view) => tab !== undefined && view.recording.includes(tab.id));
  const add = (kind: Exclude<CaptureKind, "image">) => async (tabId: number) => {
    const capturing = link.call("draft/capture", { kind, tabId });
    await (kind === "element" ? withPickerKeys(tabId, capturing) : capturing).finally(focusComposer);
  };
  return (
    <>
      {[...KINDS, ...(isRecorded ? (["console"] as const) : [])].map((kind) => (
        <MenuItem key={kind} icon={ICONS[kind]} onClick={() => attempt(read(add(kind)))}>
          {t(`capture.${kind}`)}
        </MenuItem>
      ))}
      <hr />
      <MenuItem
        icon={isRecorded ? CircleOff : Circle}
        onClick={() => attempt(read((tabId) => app.call("console/record", { tabId, on: !isRecorded })))}
      >
        {t(isRecorded ? "capture.endRecording" : "capture.record")}
      </MenuItem>
    </>
  );
}
