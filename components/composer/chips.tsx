import {
  Camera,
  ClipboardList,
  FileText,
  Globe,
  Image,
  Link,
  type LucideIcon,
  SquareDashedMousePointer,
  SquareTerminal,
  TextQuote,
  X,
} from "lucide-react";
import { t } from "#i18n";
import { type Attachment, attachmentPart } from "../../lib/model/attachment.ts";
import { useOpenThread, useThread } from "../../lib/react/worker/thread-context.tsx";
import { focusComposer } from "../panel/commands.tsx";
import { attempt } from "../panel/trouble.tsx";
import { previewFile, usePicture } from "../thread/file-view.tsx";
import { IconButton } from "../ui/button.tsx";

export const ICONS: Record<Attachment["kind"], LucideIcon> = {
  selection: TextQuote,
  link: Link,
  image: Image,
  page: Globe,
  screenshot: Camera,
  element: SquareDashedMousePointer,
  console: SquareTerminal,
  file: FileText,
  paste: ClipboardList,
};

function Chip({ attachment }: { attachment: Attachment }) {
  const { link } = useOpenThread();
  const file = attachmentPart(attachment);
  const picture = usePicture(file);
  const Icon = ICONS[attachment.kind];
  const detach = () => {
    attempt(link.call("draft/detach", { id: attachment.id }));
    focusComposer();
  };
  return (
    <li>
      <button type="button" className="chip" title={attachment.name} onClick={() => previewFile(link, file)}>
        {picture ? <img src={picture} alt="" /> : <Icon />}
        <span className="truncate">{attachment.name}</span>
      </button>
      <IconButton once size="small" icon={X} label={t("composer.detach", { name: attachment.name })} onClick={detach} />
    </li>
  );
}

export function Chips() {
  const attachments = useThread((view) => view.draft.attachments);
  if (attachments.length === 0) return null;
  return (
    <ul className="plain-list chips" aria-label={t("composer.attachments")}>
      {attachments.map((attachment) => (
        <Chip key={attachment.id} attachment={attachment} />
      ))}
    </ul>
  );
}
