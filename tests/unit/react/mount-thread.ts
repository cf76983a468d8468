import { createAssistantClient } from "@assistant-ui/store/client";
import { onTestFinished } from "vitest";
import { StatewireThread } from "../../../lib/exports/react.ts";

/** A `StatewireThread` in an assistant-ui client, with no DOM. */
export function mountThread(options) {
  const errors = [];
  const handle = createAssistantClient({
    thread: StatewireThread({ onError: (error) => errors.push(error), ...options }),
  });
  handle.subscribe(() => {});
  onTestFinished(() => handle.destroy());
  const state = () => handle.getClient().thread.getState();
  return {
    errors,
    state,
    get aui() {
      return handle.getClient();
    },
    extras: () => state().extras,
    texts: () => state().messages.map(({ content }) => content.map((part) => part.text ?? "").join("")),
    send(text, how = { steer: false }) {
      const composer = handle.getClient().thread.composer();
      composer.setText(text);
      composer.send(how);
    },
  };
}
