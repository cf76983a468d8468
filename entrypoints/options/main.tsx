import "../../components/ui/ui.css";
import { createRoot } from "react-dom/client";
import browser from "webextension-polyfill";
import { Options } from "../../components/connections/options.tsx";
import { app } from "../../lib/react/worker/app.ts";

const [{ id = browser.windows.WINDOW_ID_CURRENT }] = await Promise.all([browser.windows.getCurrent(), app.ready]);
createRoot(document.getElementById("root") as HTMLElement).render(<Options windowId={id} />);
