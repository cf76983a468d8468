import type { Generation } from "../wire.ts";

const NUMBERED_BOOT = /^(\d+)(@.*)?$/;

/** Where a frame stands against what is held. A frame with no boot or snapshot is not judged by it. */
export function compareGeneration(incoming: Generation, held: Generation): "old" | "same" | "new" {
  if (incoming.bootGeneration !== undefined && incoming.bootGeneration !== held.bootGeneration) {
    const boot = NUMBERED_BOOT.exec(incoming.bootGeneration);
    const heldBoot = NUMBERED_BOOT.exec(held.bootGeneration ?? "");
    return boot && heldBoot && boot[2] === heldBoot[2] && Number(boot[1]) < Number(heldBoot[1]) ? "old" : "new";
  }
  const epochs = (incoming.epoch ?? 0) - (held.epoch ?? 0);
  if (epochs !== 0) return epochs < 0 ? "old" : "new";
  const isRebuilt = incoming.snapshot && held.snapshot && incoming.snapshot.incarnation !== held.snapshot.incarnation;
  return isRebuilt ? "new" : "same";
}
