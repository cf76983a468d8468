import { startModelServer } from "./model-server.ts";

let calls = 0;

/** Evener's agent replies by calling its `communicate` tool. */
export function reply(turn, message) {
  call(turn, "communicate", { message, end_turn: true, output: { message: "", data: {}, artifacts: [] } });
}

export function call(turn, name, input) {
  turn.tool(name, input, `call_${++calls}`).finish("tool_calls");
}

/** The model behind a real hub whose provider points at `port`. It answers `Done.` unless `next()` takes the turn. */
export async function startEvenerModel(port) {
  const model = await startModelServer({ port });
  const takers = [];
  model.next = () => new Promise((resolve) => takers.push(resolve));
  model.answer = (turn) => reply(turn, "Done.");
  // A request without tools is the harness's own, such as a summary or a picture's description.
  model.respond = (turn) =>
    turn.body.tools ? (takers.shift() ?? model.answer)(turn) : turn.text("A summary.").finish();
  return model;
}
