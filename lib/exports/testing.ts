export {
  applyOptimistic,
  commandFrame,
  createCounterElement,
  createSocketRecorder,
  type SocketRecorder,
  settle,
  tick,
} from "../statewire/testing/helpers.ts";
export {
  createMockTransport,
  type MockTransport,
  type StatewireEnvelope,
} from "../statewire/testing/mock-transport.ts";
