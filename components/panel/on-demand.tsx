import { type ComponentType, useEffect } from "react";
import { Cell } from "../../lib/model/watchable.ts";
import { useWatch } from "../../lib/react/use-watch.ts";

/** A component whose script loads when it is first shown. `React.lazy` would hold it back for 300 ms. */
export function onDemand<Props extends object>(load: () => Promise<ComponentType<Props>>): ComponentType<Props> {
  const loaded = new Cell<ComponentType<Props> | undefined>(undefined);
  return function OnDemand(props) {
    const Component = useWatch(loaded);
    useEffect(() => void load().then((component) => loaded.set(component)), []);
    return Component ? <Component {...props} /> : null;
  };
}
