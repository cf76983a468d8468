import { AuiConfig, AuiProvider } from "@assistant-ui/react";
import { createContext, type ReactNode, use, useMemo } from "react";
import type { ThreadView } from "../../model/view.ts";
import { convertWindow } from "../thread/convert-window.ts";
import { StatewireThread } from "../thread/statewire-thread.ts";
import { useWatch } from "../use-watch.ts";
import { LinkTransport } from "./link-transport.ts";
import type { OpenThread } from "./navigation.ts";
import type { TranscriptView } from "./transcript.ts";
import { problemFrom } from "./worker-link.ts";

const Context = createContext<OpenThread | undefined>(undefined);

type ThreadProviderProps = { thread: OpenThread; onError(error: unknown): void; children: ReactNode };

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
          capabilities: {
            edit: capabilities.includes("edit"),
            reload: capabilities.includes("reload"),
            continue: capabilities.includes("continue"),
          },
          onError: (error) => onError(problemFrom(error)),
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
