import { detail } from "../../statewire/host/streams.ts";
import type { Namespace, Stub } from "./platform.ts";

export const getStatewireByName = (binding: Namespace, name: string): Stub => binding.get(binding.idFromName(name));

const folded = (name: string) => name.toLowerCase().replace(/[-_]/g, "");

const isNamespace = (binding: unknown): binding is Namespace =>
  typeof (binding as Partial<Namespace> | null)?.idFromName === "function";

/** Routes `/:binding/:instance/…` to that Durable Object; `undefined` if the path names none. */
export function routeStatewireRequest(request: Request, env: object): Response | Promise<Response> | undefined {
  const [, bindingName, encoded] = new URL(request.url).pathname.split("/");
  if (!bindingName || !encoded) return undefined;
  const binding = Object.entries(env).find(
    ([name, value]) => folded(name) === folded(bindingName) && isNamespace(value),
  );
  if (!binding) return undefined;
  let instance: string;
  try {
    instance = decodeURIComponent(encoded);
  } catch {
    return detail(400, "the instance name is invalid");
  }
  return getStatewireByName(binding[1], instance).fetch(request);
}
