import { Paperclip, Plus } from "lucide-react";
import { useRef } from "react";
import { t } from "#i18n";
import { useOpenThread } from "../../lib/react/worker/thread-context.tsx";
import { focusComposer } from "../panel/commands.tsx";
import { onDemand } from "../panel/on-demand.tsx";
import { Menu, MenuItem } from "../ui/menu.tsx";
import { attachFiles } from "./attach.ts";

const CaptureItems = onDemand(async () => (await import("../capture/capture-items.tsx")).CaptureItems);

export function AttachMenu() {
  const { draft } = useOpenThread();
  const picker = useRef<HTMLInputElement>(null);
  return (
    <>
      <Menu icon={Plus} label={t("composer.attach")}>
        <MenuItem icon={Paperclip} onClick={() => picker.current?.click()}>
          {t("composer.files")}
        </MenuItem>
        <hr />
        <CaptureItems />
      </Menu>
      <input
        ref={picker}
        type="file"
        multiple
        hidden
        onChange={({ target }) => {
          attachFiles(draft, target.files ?? []);
          target.value = "";
          focusComposer();
        }}
      />
    </>
  );
}
