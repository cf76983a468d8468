/** The least that shows a reply: plain text, appended as often as Sidewire updates, or else with `EVERY_FRAME`. */
import { createRoot } from "react-dom/client";
import { systemRuntime } from "../../../../lib/io/runtime.ts";
import { pacer } from "../../../../lib/worker/views/pacer.ts";
import { complete, history } from "./chat.ts";

const runtime = { ...systemRuntime, after: (ms, run) => systemRuntime.after(EVERY_FRAME ? 16 : ms, run) };

async function send(event) {
  if (event.key !== "Enter") return;
  event.preventDefault();
  const content = event.target.value;
  event.target.value = "";
  const log = document.querySelector("[role=log]");
  const reply = log.appendChild(document.createElement("p")).appendChild(new Text());
  let unseen = "";
  const updates = pacer(runtime, new AbortController().signal, () => {
    reply.appendData(unseen);
    unseen = "";
    log.scrollTop = log.scrollHeight;
  });
  await complete([{ role: "user", content }], (text) => {
    unseen += text;
    updates.soon();
  });
  updates.now();
}

createRoot(document.getElementById("root")).render(
  <div>
    <div role="log" style={{ whiteSpace: "pre-wrap" }}>
      {history.at(-1).content}
    </div>
    <textarea aria-label="Message" onKeyDown={send} ref={(input) => input.focus()} />
  </div>,
);
