/** The pickers name a model `provider/model`, and a hub keeps the two apart. */
import type { Thread } from "../wire.ts";

export function modelOf({ modelProvider, evener: { profile } }: Thread): string | undefined {
  return profile && modelProvider && !modelProvider.includes("/")
    ? `${profile}/${modelProvider}`
    : modelProvider || undefined;
}

export function modelParams(id: string): { modelProvider?: string; model: string } {
  const slash = id.indexOf("/");
  return slash < 0 ? { model: id } : { modelProvider: id.slice(0, slash), model: id.slice(slash + 1) };
}
