import { useSyncExternalStore } from "react";
import { Cell } from "../../lib/model/watchable.ts";

/** A hook that loads a module when first mounted, and gives nothing until then. Suspense would delay it by 300 ms. */
export function onDemand<Module>(load: () => Promise<Module>): () => Module | undefined {
  const loaded = new Cell<Module | undefined>(undefined);
  const subscribe = (listener: () => void) => {
    if (!loaded.get()) void load().then((module) => loaded.set(module));
    return loaded.subscribe(listener);
  };
  return () => useSyncExternalStore(subscribe, loaded.get, loaded.get);
}
