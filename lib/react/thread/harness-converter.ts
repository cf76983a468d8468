import { fieldsOf } from "../../model/fields.ts";
import { INTEREST_PROTOCOL, readThread, readWindows } from "../../model/harness.ts";
import { EMPTY_WINDOW } from "../../model/thread.ts";
import { convertWindow } from "./convert-window.ts";
import type { StateConverter } from "./options.ts";

/** The converter for a harness host. It mounts a window of the conversation, which slides as earlier messages load. */
export const harnessConverter: StateConverter<object> = (state, { mounted, invoke }) => {
  const window = readWindows(mounted.values())[0]?.content ?? EMPTY_WINDOW;
  return convertWindow({ ...readThread(fieldsOf(state)), ...window }, (request) => {
    // A window belongs to an attach, so one that is lost with it is not missed.
    invoke(INTEREST_PROTOCOL, "set", [[request]]).catch(() => {});
  });
};
