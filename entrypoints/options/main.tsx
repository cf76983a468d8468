import "../../components/ui/ui.css";
import { createRoot } from "react-dom/client";
import { Options } from "../../components/connections/options.tsx";
import { app } from "../../lib/react/worker/app.ts";

await app.ready;
createRoot(document.getElementById("root") as HTMLElement).render(<Options />);
