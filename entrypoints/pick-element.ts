import { defineUnlistedScript } from "wxt/utils/define-unlisted-script";
import { t } from "#i18n";
import { pickElement } from "../lib/capture/page/picker.ts";

export default defineUnlistedScript({ main: () => pickElement(t("capture.pickHint")) });
