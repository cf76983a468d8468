import { FileText } from "lucide-react";
import { useCallback } from "react";
import { t } from "#i18n";
import type { FilePart } from "../../lib/model/message.ts";
import { useOpenThread } from "../../lib/react/worker/thread-context.tsx";
import type { ThreadLink } from "../../lib/react/worker/thread-link.ts";
import { showDialog } from "../panel/dialogs.tsx";
import { onDemand } from "../panel/on-demand.tsx";
import { useQuery } from "../panel/use-query.ts";

type File = Omit<FilePart, "type">;

const FilePreview = onDemand(async () => (await import("./file-preview.tsx")).FilePreview);

export function previewFile(link: ThreadLink, file: File): void {
  showDialog("file", (close) => <FilePreview link={link} file={file} onClose={close} />);
}

/** The `data:` URL of a file that is a picture. */
export function usePicture({ url, mediaType }: File): string | undefined {
  const { link } = useOpenThread();
  const picture = mediaType.startsWith("image/");
  return useQuery(useCallback(() => (picture ? link.call("file/read", { url }) : undefined), [link, url, picture]))
    .value;
}

export function FileView({ file }: { file: File }) {
  const { link } = useOpenThread();
  const picture = usePicture(file);
  const name = file.filename ?? t("thread.file");
  return (
    <button type="button" className={picture ? "picture" : "chip"} title={name} onClick={() => previewFile(link, file)}>
      {picture ? (
        <img src={picture} alt={name} />
      ) : (
        <>
          <FileText />
          <span className="truncate">{name}</span>
        </>
      )}
    </button>
  );
}
