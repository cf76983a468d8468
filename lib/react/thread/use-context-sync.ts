import type { ModelContext } from "@assistant-ui/core";
import { useAssistantClientRef, useAssistantScopeEffect } from "@assistant-ui/store/client";
import { toToolsJSONSchema } from "assistant-stream";

function toWire({ system, tools, callSettings, config }: ModelContext): Record<string, unknown> {
  const fields = { system, tools: tools && toToolsJSONSchema(tools), callSettings, config };
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined));
}

/** Hands the ambient model context to `mirror`, now and on each change. */
export function useContextSync(mirror: ((context: Record<string, unknown>) => void) | undefined): void {
  const client = useAssistantClientRef();
  useAssistantScopeEffect("modelContext", () => {
    if (!mirror) return;
    const source = client.current?.modelContext;
    if (!source?.subscribe) throw new Error("statewire: contextSync requires a subscribable model context");
    const sync = () => mirror(toWire(source.getModelContext()));
    sync();
    return source.subscribe(sync);
  }, [mirror]);
}
