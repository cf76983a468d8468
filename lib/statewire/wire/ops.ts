import { childOf, isRecord, isString, type Path, reachesPrototype } from "./json.ts";
import { ProtocolError } from "./protocol-error.ts";
import { insertText } from "./text.ts";

/** One change to a document. Its value is as the program holds it, with real dates. */
export type Op =
  | { readonly op: "replace"; readonly path: Path; readonly value: unknown }
  | { readonly op: "add"; readonly path: Path; readonly value: unknown }
  | { readonly op: "remove"; readonly path: Path };

function refuse(op: Op, why: string): never {
  throw new ProtocolError(`cannot ${op.op} at ${JSON.stringify(op.path)}: ${why}`);
}

/** `owned` holds the containers that nobody else has seen yet, which may be changed in place. */
function patch(node: unknown, op: Op, depth: number, owned: WeakSet<object>): unknown {
  const key = op.path[depth];
  if (key === undefined) return op.op === "replace" ? op.value : refuse(op, "the path is empty");
  const last = depth === op.path.length - 1;

  if (isString(node)) {
    if (!last || op.op !== "add" || typeof key !== "number") refuse(op, "it is inside a string");
    if (!isString(op.value)) refuse(op, "only a string goes into a string");
    return insertText(node, key, op.value) ?? refuse(op, "it is past the end");
  }

  if (Array.isArray(node) && typeof key === "number") {
    const adding = last && op.op === "add";
    if (key > node.length || (key === node.length && !adding)) refuse(op, "it is past the end");
    const items = owned.has(node) ? node : node.slice();
    owned.add(items);
    if (adding) items.splice(key, 0, op.value);
    else if (last && op.op === "remove") items.splice(key, 1);
    else items[key] = patch(items[key], op, depth + 1, owned);
    return items;
  }

  if (!isRecord(node) || !isString(key)) refuse(op, "the path does not fit the value");
  if (last && op.op === "add") refuse(op, "only replace creates a key");
  if (!(last && op.op === "replace") && !Object.hasOwn(node, key)) refuse(op, "the key is missing");
  const fields = owned.has(node) ? node : { ...node };
  owned.add(fields);
  if (last && op.op === "remove") delete fields[key];
  else fields[key] = patch(childOf(fields, key), op, depth + 1, owned);
  return fields;
}

/**
 * The value after the ops, sharing every untouched part with `value`, which is left as it was. Throws a
 * `ProtocolError`. Calls that pass the same `owned` set copy each container once between them.
 */
export function applyOps<T>(value: T, ops: readonly Op[], owned = new WeakSet<object>()): T {
  let result: unknown = value;
  for (const op of ops) {
    if (reachesPrototype(op.path)) refuse(op, "the path reaches a prototype");
    result = patch(result, op, 0, owned);
  }
  return result as T;
}
