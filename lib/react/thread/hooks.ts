import type { UserExternalState } from "@assistant-ui/core";
import { useAuiState } from "@assistant-ui/store";
import type { Runs } from "./dialect.ts";
import { type Extras, symbolStatewireExtras } from "./options.ts";

/** A slice of the thread's connection, status, outbox and documents. */
export function useStatewireExtras<Slice>(selector: (extras: Extras) => Slice): Slice {
  return useAuiState(({ thread: { extras } }) => {
    if (typeof extras !== "object" || extras === null || !(symbolStatewireExtras in extras)) {
      throw new Error("This method can only be called when you are using StatewireThread");
    }
    return selector(extras as Extras);
  });
}

/** Sends any command. Its promise rejects with a `StatewireSendError`. */
export const useStatewireSendCommand = (): Extras["sendCommand"] => useStatewireExtras((extras) => extras.sendCommand);

/** The live run, with unsettled commands folded in. */
export const useStatewireRuns = (): Runs => useStatewireExtras((extras) => extras.runs);

/** The replicated state, or the one that the converter returned in its place. */
export function useStatewireState(): UserExternalState;
export function useStatewireState<T>(selector: (state: UserExternalState) => T): T;
export function useStatewireState(selector: (state: UserExternalState) => unknown = (state) => state): unknown {
  return useStatewireExtras((extras) => selector(extras.state as UserExternalState));
}
