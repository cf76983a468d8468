import { finder } from "@medv/finder";
import { fenced } from "../../model/fence.ts";
import type { Area } from "../picture.ts";
import { removeSecrets } from "../secrets.ts";

const MAX_HTML_CHARS = 20_000;
const MARGIN_PX = 12;

const KEY_STYLES = `display position inset z-index box-sizing width height margin padding border border-radius
  overflow flex flex-direction align-items justify-content gap grid-template-columns color background-color
  font-family font-size font-weight line-height text-align white-space opacity visibility transform
  pointer-events`.split(/\s+/);

const UNREMARKABLE = /^(none|normal|auto|visible|static|start|row|0px|0 1 auto|0px none .*|rgba\(0, 0, 0, 0\))$/;

export type PickedElement = { readonly selector: string; readonly markdown: string; readonly area: Area };

/** Across a shadow boundary it is written as Playwright and Puppeteer read it. */
function selectorOf(element: Element): string {
  const root = element.getRootNode();
  if (!(root instanceof ShadowRoot)) return finder(element);
  const own = element.id ? `#${CSS.escape(element.id)}` : element.localName;
  return `${selectorOf(root.host)} >> ${own}`;
}

function htmlOf(element: Element): string {
  // In a document without a window, a copy loads no images and runs no custom element.
  const { body } = document.implementation.createHTMLDocument();
  body.append(body.ownerDocument.importNode(element, true));
  removeSecrets(body);
  for (const code of body.querySelectorAll("script, style")) code.textContent = "…";
  const html = body.innerHTML.replace(/(data:[^,"]{0,100},)[^"]{100,}/g, "$1…");
  const over = html.length - MAX_HTML_CHARS;
  return over > 0 ? `${html.slice(0, MAX_HTML_CHARS)}\n… and ${over} more characters` : html;
}

function stylesOf(element: Element): string {
  const style = getComputedStyle(element);
  return KEY_STYLES.map((name) => [name, style.getPropertyValue(name)] as const)
    .filter(([, value]) => value && !UNREMARKABLE.test(value))
    .map(([name, value]) => `${name}: ${value};`)
    .join("\n");
}

/** What a coding agent needs to find an element in the source, and to see what is wrong with it. */
export function describeElement(element: Element): PickedElement {
  const selector = selectorOf(element);
  const { left, top, right, bottom, width, height } = element.getBoundingClientRect();
  const [x, y, across, down] = [left, top, width, height].map(Math.round);
  const markdown = [
    `An element of ${location.href}`,
    `Selector: ${selector}`,
    `${across}×${down} px at (${x}, ${y}), in a viewport of ${innerWidth}×${innerHeight}`,
    `HTML:\n${fenced(htmlOf(element))}`,
    `Computed styles:\n${fenced(stylesOf(element))}`,
  ].join("\n\n");
  const area = {
    left: (left - MARGIN_PX) / innerWidth,
    top: (top - MARGIN_PX) / innerHeight,
    right: (right + MARGIN_PX) / innerWidth,
    bottom: (bottom + MARGIN_PX) / innerHeight,
  };
  return { selector, markdown, area };
}
