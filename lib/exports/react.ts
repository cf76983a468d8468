export { harnessConverter } from "../react/thread/harness-converter.ts";
export {
  useStatewireExtras,
  useStatewireRuns,
  useStatewireSendCommand,
  useStatewireState,
} from "../react/thread/hooks.ts";
export { runsMaterialize } from "../react/thread/runs-materialize.ts";
export { StatewireThread } from "../react/thread/statewire-thread.ts";
