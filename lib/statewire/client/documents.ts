import { share } from "../wire/diff.ts";
import {
  applyDocumentOps,
  type DocumentOp,
  type DocumentTable,
  keyName,
  type MountedDocument,
} from "../wire/documents.ts";

type Index = { readonly byKey: ReadonlyMap<string, number>; readonly mains: ReadonlyMap<string, number> };

/**
 * The documents after one packet. Whatever is equal to what was there before is the same object, even where the host
 * replaced a document whole or a new attach mounted it again.
 */
export class Documents {
  static readonly EMPTY = new Documents(new Map());

  readonly mounted: DocumentTable;
  #index: Index | undefined;

  private constructor(mounted: DocumentTable, index?: Index) {
    this.mounted = mounted;
    this.#index = index;
  }

  /** The value of a protocol's main document. */
  main(protocol: string): unknown {
    return this.mainDocument(protocol)?.value;
  }

  mainDocument(protocol: string): MountedDocument | undefined {
    return this.mounted.get(this.#indexed().mains.get(protocol) ?? -1);
  }

  /** The value of the document with this key. */
  get(protocol: string, key?: readonly string[]): unknown {
    return this.mounted.get(this.#indexed().byKey.get(keyName({ protocol, key })) ?? -1)?.value;
  }

  /** A hello's ops start from nothing. Throws a `ProtocolError`. */
  apply(ops: readonly DocumentOp[], isHello: boolean): Documents {
    const table = applyDocumentOps(isHello ? new Map() : this.mounted, ops);
    if (table === this.mounted) return this;
    const remounts = isHello || ops.some(({ op }) => op === "mount" || op === "unmount");
    // `applyDocumentOps` made this map, and nobody else has it yet.
    const next = table as Map<number, MountedDocument>;
    const rewrites = ops.filter((op) => op.op === "mount" || (op.op === "replace" && typeof op.value === "object"));
    for (const number of new Set(rewrites.map(({ doc }) => doc))) {
      const document = next.get(number);
      if (!document) continue;
      const old = remounts ? this.get(document.protocol, document.key) : this.mounted.get(number)?.value;
      if (old !== undefined) next.set(number, { ...document, value: share(old, document.value) });
    }
    return new Documents(next, remounts ? undefined : this.#index);
  }

  #indexed(): Index {
    if (this.#index) return this.#index;
    const [byKey, mains] = [new Map<string, number>(), new Map<string, number>()];
    for (const [number, { protocol, key, main }] of this.mounted) {
      byKey.set(keyName({ protocol, key }), number);
      if (main) mains.set(protocol, number);
    }
    this.#index = { byKey, mains };
    return this.#index;
  }
}
