import { useEffect, useState } from "react";
import { t } from "#i18n";
import { useOpenThread } from "../../lib/react/worker/thread-context.tsx";
import { attachFiles } from "./attach.ts";

const hasFiles = (event: DragEvent) => event.dataTransfer?.types.includes("Files");

/** Takes files dropped anywhere on the panel, which would otherwise navigate it. */
export function DropZone() {
  const { draft } = useOpenThread();
  const [over, setOver] = useState(false);

  useEffect(() => {
    const listening = new AbortController();
    const on = (type: "dragover" | "dragleave" | "drop", handle: (event: DragEvent) => void) =>
      document.addEventListener(type, (event) => hasFiles(event) && handle(event), { signal: listening.signal });
    on("dragover", (event) => {
      event.preventDefault();
      setOver(true);
    });
    on("dragleave", ({ relatedTarget }) => setOver(relatedTarget !== null));
    on("drop", (event) => {
      event.preventDefault();
      setOver(false);
      attachFiles(draft, event.dataTransfer?.files ?? []);
    });
    return () => listening.abort();
  }, [draft]);

  return over && <div className="drop-zone">{t("composer.drop")}</div>;
}
