import { useLayoutEffect, useReducer, useRef } from "react";

const FIRST_CHARS = 64_000;
const STEP_CHARS = 3072;

/** `text`, or as much of it as can be added without a long task. The rest follows, a step each frame. */
export function usePaced(text: string): string {
  const allowed = useRef(FIRST_CHARS);
  const [, step] = useReducer((count: number) => count + 1, 0);
  // A hidden page gets no frames, and has no user to keep waiting.
  const length = document.hidden ? text.length : Math.min(text.length, allowed.current);

  useLayoutEffect(() => {
    allowed.current = length + STEP_CHARS;
    if (length === text.length) return;
    const frame = requestAnimationFrame(step);
    return () => cancelAnimationFrame(frame);
  });

  if (length === text.length) return text;
  const start = text.slice(0, length);
  return /[\ud800-\udbff]/.test(start.slice(-1)) ? start.slice(0, -1) : start;
}
