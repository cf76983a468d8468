import { Circle, CircleOff } from "lucide-react";
import { type ReactNode, useEffect, useState } from "react";
import { t } from "#i18n";
import { ProblemError, problemOf } from "../../lib/model/problem.ts";
import { app, useApp } from "../../lib/react/worker/app.ts";
import { useOpenThread } from "../../lib/react/worker/thread-context.tsx";
import { ICONS } from "../composer/chips.tsx";
import { attempt } from "../panel/trouble.tsx";
import { Confirm } from "../ui/dialog.tsx";
import { MenuItem } from "../ui/menu.tsx";
import { askForSite, type PageTab, pageTab } from "./page-tab.ts";

const KINDS = ["element", "screenshot", "selection", "page", "link"] as const;

type Reading = (tabId: number) => Promise<unknown>;

function Items({ read }: { read(reading: Reading): void }) {
  const { link } = useOpenThread();
  const [tabId, setTabId] = useState<number>();
  useEffect(() => void pageTab().then((tab) => setTabId(tab?.id)), []);
  const isRecorded = useApp((view) => tabId !== undefined && view.recording.includes(tabId));
  return (
    <>
      {[...KINDS, ...(isRecorded ? (["console"] as const) : [])].map((kind) => (
        <MenuItem
          key={kind}
          icon={ICONS[kind]}
          onClick={() => read((tabId) => link.call("draft/capture", { kind, tabId }))}
        >
          {t(`capture.${kind}`)}
        </MenuItem>
      ))}
      <MenuItem
        icon={isRecorded ? CircleOff : Circle}
        onClick={() => read((tabId) => app.call("console/record", { tabId, on: !isRecorded }))}
      >
        {t(isRecorded ? "capture.endRecording" : "capture.record")}
      </MenuItem>
    </>
  );
}

/** Gives `children` the menu items that add something from the page, and asks for the site when one needs it. */
export function Capture({ children }: { children(items: ReactNode): ReactNode }) {
  const [refused, setRefused] = useState<{ tab: PageTab; reading: Reading }>();

  async function read(reading: Reading): Promise<void> {
    const tab = await pageTab();
    if (!tab) throw new ProblemError("page-restricted");
    await reading(tab.id).catch((error) => {
      if (problemOf(error).code !== "page-permission") throw error;
      setRefused({ tab, reading });
    });
  }

  async function allow(tab: PageTab, reading: Reading): Promise<void> {
    setRefused(undefined);
    // The second prompt fails where the gesture has not lasted through the first. The next try needs only that one.
    if (await askForSite(tab).catch(() => false)) await reading(tab.id);
    else throw new ProblemError("page-permission");
  }

  return (
    <>
      {children(<Items read={(reading) => attempt(read(reading))} />)}
      {refused && (
        <Confirm
          title={t("capture.allowTitle")}
          action={t("capture.allow")}
          onConfirm={() => attempt(allow(refused.tab, refused.reading))}
          onClose={() => setRefused(undefined)}
        >
          <p>
            {refused.tab.url
              ? t("capture.allowSite", { site: new URL(refused.tab.url).hostname })
              : t("capture.allowUnknown")}
          </p>
        </Confirm>
      )}
    </>
  );
}
