import { Download, ExternalLink } from "lucide-react";
import { useCallback } from "react";
import { t } from "#i18n";
import type { FilePart } from "../../lib/model/message.ts";
import type { ThreadLink } from "../../lib/react/worker/thread-link.ts";
import { download } from "../panel/download.ts";
import { useQuery } from "../panel/use-query.ts";
import { Button } from "../ui/button.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { ProblemNotice } from "../ui/problem.tsx";
import { Output } from "./output.tsx";

type FilePreviewProps = { link: ThreadLink; file: Omit<FilePart, "type">; onClose(): void };

export function FilePreview({ link, file: { url, mediaType, filename }, onClose }: FilePreviewProps) {
  const name = filename ?? t("thread.file");
  const { value, problem } = useQuery(
    useCallback(async () => {
      const dataUrl = await link.call("file/read", { url });
      const blob = await (await fetch(dataUrl)).blob();
      return { dataUrl, blob, text: mediaType.startsWith("text/") ? await blob.text() : undefined };
    }, [link, url, mediaType]),
  );
  const elsewhere = problem && /^https?:\/\//i.test(url);
  return (
    <Dialog casual className="file-preview" title={name} onClose={onClose}>
      <div className="stack">
        {elsewhere ? (
          <a href={url} target="_blank" rel="noreferrer">
            <ExternalLink /> {url}
          </a>
        ) : (
          problem && <ProblemNotice problem={problem} />
        )}
        {value && mediaType.startsWith("image/") && <img src={value.dataUrl} alt={name} />}
        {value?.text !== undefined && <Output title={mediaType} text={value.text} />}
        {value && (
          <div className="actions">
            <Button icon={Download} onClick={() => download(name, [value.blob])}>
              {t("thread.download")}
            </Button>
          </div>
        )}
      </div>
    </Dialog>
  );
}
