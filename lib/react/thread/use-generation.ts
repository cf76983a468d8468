import type { ClientOutput } from "@assistant-ui/store";
import { useEffect, useRef, useState } from "react";

const SLIDES_PER_GENERATION = 8;

function isComposing(thread: ClientOutput<"thread">): boolean {
  const { composer, messages } = thread.getState();
  return !composer.isEmpty || messages.some((message) => message.composer.isEditing);
}

/**
 * A key for assistant-ui's thread. Each of its messages holds on to the neighbours of its last render, so a sliding
 * window keeps all that ever left it. A new key lets them go, and waits while that would lose what is being typed.
 */
export function useGeneration(firstId: string | undefined, latest: () => ClientOutput<"thread">): number {
  const [generation, setGeneration] = useState(0);
  const seen = useRef({ firstId, slides: 0 }).current;
  useEffect(() => {
    if (firstId === seen.firstId) return;
    seen.firstId = firstId;
    if (++seen.slides < SLIDES_PER_GENERATION || isComposing(latest())) return;
    seen.slides = 0;
    setGeneration(generation + 1);
  });
  return generation;
}
