import { childOf, type Path } from "../../wire/json.ts";
import type { Statewire } from "./types.ts";

/** Published states share what did not change, so a change is a difference in identity, found only when asked for. */
export function changesBetween(before: unknown, after: unknown): Statewire.Changes {
  const at = (root: unknown, path: Path) => path.reduce((node, key) => childOf(node, keyIn(node, key)), root);
  return {
    isChangedAt: (path) => !Object.is(at(before, path), at(after, path)),
    getChangedKeys(path) {
      const [old, next] = [at(before, path), at(after, path)];
      if (old === next) return [];
      return [...new Set([...keysOf(old), ...keysOf(next)])].filter(
        (key) => !Object.is(at(old, [key]), at(next, [key])),
      );
    },
  };
}

const keysOf = (node: unknown) => (typeof node === "object" && node !== null ? Object.keys(node) : []);

/** `getChangedKeys` names positions as strings, so a path may too. */
const keyIn = (node: unknown, key: string | number) => (Array.isArray(node) ? Number(key) : key);
