import browser from "webextension-polyfill";
import { describeElement, type PickedElement } from "./describe.ts";

const CANCEL_EVENT = "sidewire-pick-cancel";
const SWALLOWED = ["pointerdown", "pointerup", "mousedown", "mouseup", "click", "auxclick", "contextmenu"];

/** Set through the CSSOM, which a page's content security policy allows. */
const STYLES = {
  veil: "all: initial; position: fixed; inset: 0; cursor: crosshair",
  box: "position: fixed; box-sizing: border-box; border: 2px solid #0f766e; background: #14b8a633; pointer-events: none",
  hint: `position: fixed; bottom: 16px; left: 50%; translate: -50%; padding: 8px 14px; border-radius: 8px; color: #fff;
    background: #0f766e; font: 13px system-ui; box-shadow: 0 2px 12px #0006; pointer-events: none`,
};

const STEPS: Record<string, (from: Element) => Element | null> = {
  ArrowUp: (from) => from.parentElement,
  ArrowDown: (from) => from.firstElementChild,
  ArrowLeft: (from) => from.previousElementSibling,
  ArrowRight: (from) => from.nextElementSibling,
};

function layer(name: keyof typeof STYLES): HTMLElement {
  const element = document.createElement("div");
  element.style.cssText = STYLES[name];
  return element;
}

function elementAt(root: Document | ShadowRoot, x: number, y: number, veil: Element): Element | undefined {
  const element = root.elementsFromPoint(x, y).find((found) => found !== veil && found.getRootNode() === root);
  return (element?.shadowRoot && elementAt(element.shadowRoot, x, y, veil)) ?? element;
}

/** Lets the user point at an element, by mouse or keys, without the page reacting. `null` if they cancel. */
export function pickElement(hintText: string): Promise<PickedElement | null> {
  dispatchEvent(new Event(CANCEL_EVENT));
  const [veil, box, hint] = [layer("veil"), layer("box"), layer("hint")];
  hint.textContent = hintText;
  hint.role = "status";
  veil.attachShadow({ mode: "closed" }).append(box, hint);
  // The top layer is above every z-index, and the veil keeps frames from taking the pointer.
  veil.popover = "manual";
  document.documentElement.append(veil);
  veil.showPopover();

  let target: Element = document.activeElement ?? document.body;
  const highlight = (element: Element = target) => {
    target = element;
    const { left, top, width, height } = element.getBoundingClientRect();
    Object.assign(box.style, { left: `${left}px`, top: `${top}px`, width: `${width}px`, height: `${height}px` });
  };
  const point = ({ clientX, clientY }: MouseEvent) => highlight(elementAt(document, clientX, clientY, veil));

  return new Promise((resolve) => {
    const life = new AbortController();
    const finish = (picked: Element | null) => {
      life.abort();
      veil.remove();
      resolve(picked && describeElement(picked));
    };
    const on = <Seen extends Event>(type: string, listener: (event: Seen) => void) =>
      addEventListener(type, (event) => event.isTrusted && listener(event as Seen), {
        capture: true,
        signal: life.signal,
      });
    const swallow = (event: Event) => {
      event.preventDefault();
      event.stopImmediatePropagation();
    };

    addEventListener(CANCEL_EVENT, () => finish(null), { signal: life.signal });
    on("pagehide", () => finish(null));
    on("pointermove", point);
    on("scroll", () => highlight());
    for (const type of SWALLOWED) {
      on<MouseEvent>(type, (event) => {
        swallow(event);
        if (type === "click" || type === "contextmenu") finish(type === "click" ? target : null);
      });
    }
    const press = (key: string) => {
      if (key === "Escape" || key === "Enter") finish(key === "Enter" ? target : null);
      const next = STEPS[key]?.(target);
      if (!next || next === veil) return;
      next.scrollIntoView({ block: "nearest", behavior: "instant" });
      highlight(next);
    };
    on<KeyboardEvent>("keydown", (event) => {
      swallow(event);
      press(event.key);
    });
    // A page cannot take the focus from the side panel, which passes its keys on.
    const fromPanel = (message: unknown) => void press((message as { pickerKey?: string }).pickerKey ?? "");
    browser.runtime.onMessage.addListener(fromPanel);
    life.signal.addEventListener("abort", () => browser.runtime.onMessage.removeListener(fromPanel));
  });
}
