import { AuiConfig, AuiProvider } from "@assistant-ui/react";
import { resource } from "@assistant-ui/tap";
import { createContext, type ReactNode, use, useMemo } from "react";
import type { ThreadView } from "../../model/view.ts";
import { convertWindow } from "../thread/convert-window.ts";
import { StatewireThread } from "../thread/statewire-thread.ts";
import { useWatch } from "../use-watch.ts";
import type { OpenThread } from "./navigation.ts";
import type { ThreadLink } from "./thread-link.ts";
import type { TranscriptView } from "./transcript.ts";

const Context = createContext<OpenThread | undefined>(undefined);

const OFFERED = ["run/send", "run/dequeue", "run/edit", "run/reload", "run/stop", "run/continue", "run/input"] as const;

/** A thread's link as a transport. Each command becomes an offer to the worker's outbox. */
const LinkTransport = resource(function useLinkTransport(link: ThreadLink) {
  const state = useWatch(link.transcript);
  const commands = useMemo(
    () => Object.fromEntries(OFFERED.map((method) => [method, (params: never) => link.offer(method, params)])),
    [link],
  );
  return useMemo(() => ({ state, commands }), [state, commands]);
});

type ThreadProviderProps = { thread: OpenThread; onError(error: Error): void; children: ReactNode };

/** Gives its children a thread of the worker's, through assistant-ui and through the hooks below. */
export function ThreadProvider({ thread, onError, children }: ThreadProviderProps) {
  const { link } = thread;
  const capabilities = useWatch(link.transcript, (view) => view.capabilities);
  const config = useMemo(
    () =>
      AuiConfig({
        thread: StatewireThread<TranscriptView>({
          transport: LinkTransport(link),
          initialState: link.transcript.get(),
          converter: (view) => convertWindow(view, (window) => link.window.set(window)),
          optimistic: false,
          capabilities: {
            edit: capabilities.includes("edit"),
            reload: capabilities.includes("reload"),
            continue: capabilities.includes("continue"),
          },
          onError,
        }),
      }),
    [link, capabilities, onError],
  );
  return (
    <Context value={thread}>
      <AuiProvider config={config}>{children}</AuiProvider>
    </Context>
  );
}

export function useOpenThread(): OpenThread {
  const thread = use(Context);
  if (!thread) throw new Error("useOpenThread needs a ThreadProvider");
  return thread;
}

/** A slice of the thread on show. It runs for every token, so keep it cheap. */
export function useThread<Slice>(selector: (view: ThreadView) => Slice): Slice {
  return useWatch(useOpenThread().link.view, selector);
}
