export {
  applyOptimistic,
  commandFrame,
  createCounterElement,
  createSocketRecorder,
  type SocketRecorder,
  settle,
  tick,
} from "../statewire/testing/helpers.ts";
