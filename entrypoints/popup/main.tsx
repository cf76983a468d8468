import "../../components/ui/ui.css";
import { createRoot } from "react-dom/client";
import browser from "webextension-polyfill";
import { Popup } from "../../components/popup/popup.tsx";
import { app } from "../../lib/react/worker/app.ts";

app.setContext({ showsNeeds: true });
const [{ id = browser.windows.WINDOW_ID_CURRENT }] = await Promise.all([browser.windows.getCurrent(), app.ready]);
createRoot(document.getElementById("root") as HTMLElement).render(<Popup windowId={id} />);
