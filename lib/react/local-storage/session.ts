import { resource } from "@assistant-ui/tap";
import type { SessionStorage } from "../../outbox/record.ts";
import { LocalSession, type LocalStorageOptions } from "../../outbox/stores/local-storage.ts";
import { useSession } from "../../statewire/storage/use-session.ts";

function useLocalStorageSession(options: LocalStorageOptions): SessionStorage {
  return useSession((given, environment) => new LocalSession(given, environment), options, [options.threadId]);
}

/** A durable session in localStorage, shared by the tabs that have the same principal and thread. */
export const LocalStorageSession = resource(useLocalStorageSession);

export declare namespace LocalStorageSession {
  type Options = LocalStorageOptions;
}
