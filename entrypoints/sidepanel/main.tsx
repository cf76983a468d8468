import "../../components/ui/ui.css";
import { createRoot } from "react-dom/client";
import { Panel } from "../../components/panel/panel.tsx";
import { followCurrentThread } from "../../lib/react/worker/navigation.ts";

void followCurrentThread().then(() => createRoot(document.getElementById("root") as HTMLElement).render(<Panel />));
