import type { Runtime } from "../../io/runtime.ts";
import type { Wake } from "./connection.ts";

const LONG_AWAY_MS = 30_000;
const TICK_MS = 1000;
const LATE_TICK_MS = 5000;

/** A window or a worker's scope. */
export type Page = EventTarget & { readonly document?: EventTarget & { readonly hidden: boolean } };

export type WakeOptions = {
  readonly page: Page;
  readonly runtime: Runtime;
  /** Also watches for a clock tick that comes late, the only sign that a machine slept under a socket. */
  readonly ticks: boolean;
};

/** Reports each sign that the device or the page is back, until `signal`. */
export function watchWakes(
  { page, runtime, ticks }: WakeOptions,
  wake: (wake: Wake) => void,
  signal: AbortSignal,
): void {
  const { document } = page;
  page.addEventListener("online", () => wake("return"), { signal });
  if (!document) return;

  let hiddenAt = document.hidden ? runtime.now() : undefined;
  let cancelTick = () => {};
  // A hidden page's timers are throttled, so a late one means nothing there.
  const tick = () => {
    cancelTick();
    if (!ticks || document.hidden) return;
    const due = runtime.now() + TICK_MS;
    cancelTick = runtime.after(TICK_MS, () => {
      tick();
      if (runtime.now() - due > LATE_TICK_MS) wake("return");
    });
  };
  const onVisibility = () => {
    const awayMs = runtime.now() - (hiddenAt ?? runtime.now());
    hiddenAt = document.hidden ? runtime.now() : undefined;
    tick();
    if (!document.hidden) wake(awayMs >= LONG_AWAY_MS ? "return" : "focus");
  };
  const onShow = (event: Event) => wake((event as PageTransitionEvent).persisted ? "return" : "focus");

  page.addEventListener("focus", () => wake("focus"), { signal });
  page.addEventListener("pageshow", onShow, { signal });
  document.addEventListener("resume", () => wake("return"), { signal });
  document.addEventListener("visibilitychange", onVisibility, { signal });
  signal.addEventListener("abort", () => cancelTick());
  tick();
}
