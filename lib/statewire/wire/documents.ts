import { applyOps, type Op } from "./ops.ts";
import { check } from "./protocol-error.ts";

export type MountedDocument = {
  readonly protocol: string;
  readonly main: boolean;
  readonly key?: readonly string[];
  readonly value: unknown;
};

export type DocumentOp = { readonly doc: number } & (
  | Op
  | ({ readonly op: "mount" } & MountedDocument)
  | { readonly op: "unmount" }
);

/** An attach's documents, by number. */
export type DocumentTable = ReadonlyMap<number, MountedDocument>;

type Naming = Omit<MountedDocument, "value">;

const mainName = ({ protocol }: Naming) => JSON.stringify(protocol);
export const keyName = ({ protocol, key }: Omit<Naming, "main">): string => JSON.stringify([protocol, key]);

/** What no other document of the attach may share with this one. */
export const claimsOf = (document: Naming): string[] =>
  document.main ? [keyName(document), mainName(document)] : [keyName(document)];

/** The table after one packet's ops. Untouched documents keep their identity. Throws a `ProtocolError`. */
export function applyDocumentOps(table: DocumentTable, ops: readonly DocumentOp[]): DocumentTable {
  if (ops.length === 0) return table;
  const next = new Map(table);
  const owned = new WeakSet<object>();
  let claimed: Set<string> | undefined;
  for (const op of ops) {
    const document = next.get(op.doc);
    if (op.op === "mount") {
      check(!document, `document ${op.doc} is already mounted`);
      claimed ??= new Set([...next.values()].flatMap(claimsOf));
      for (const claim of claimsOf(op)) {
        check(!claimed.has(claim), `a document is already mounted as ${claim}`);
        claimed.add(claim);
      }
      next.set(op.doc, { protocol: op.protocol, main: op.main, ...(op.key && { key: op.key }), value: op.value });
      continue;
    }
    check(document, `document ${op.doc} is not mounted`);
    if (op.op === "unmount") {
      next.delete(op.doc);
      for (const claim of claimsOf(document)) claimed?.delete(claim);
    } else next.set(op.doc, { ...document, value: applyOps(document.value, [op], owned) });
  }
  return next;
}
