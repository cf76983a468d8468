import { startModelServer } from "./model-server.ts";

let calls = 0;

/** Evener's agent replies by calling its `communicate` tool. */
export function reply(turn, message) {
  const older = { message, end_turn: true, output: { message: "", data: {}, artifacts: [] } };
  const newer = { content: message, next: "send_and_end_turn" };
  call(turn, "communicate", "next" in schemaOf(turn, "communicate").properties ? newer : older);
}

/** Builds name a tool's arguments differently, so `input` has the names of each. Those that this one lacks are left out. */
export function call(turn, name, { purpose = "Go on", ...input }) {
  const known = fitted({ ...input, purpose, intent: purpose }, schemaOf(turn, name));
  turn.tool(name, known, `call_${++calls}`).finish("tool_calls");
}

export const editOf = (file_path, edit) => ({ file_path, ...edit, edits: [edit] });

export const optionOf = (label, description) => ({ label, description, detail: description });

const schemaOf = (turn, name) => turn.body.tools.find((tool) => tool.function.name === name).function.parameters;

function fitted(value, { properties, items }) {
  if (items) return value.map((item) => fitted(item, items));
  if (!properties) return value;
  const known = Object.entries(value).filter(([name]) => name in properties);
  return Object.fromEntries(known.map(([name, each]) => [name, fitted(each, properties[name])]));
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
