import browser from "webextension-polyfill";
import { ProblemError } from "../model/problem.ts";
import { inject, showTab } from "./inject.ts";
import { SECRET_FIELDS } from "./secrets.ts";

/** Models scale a larger picture down themselves. */
const MAX_SIDE_PX = 2000;
const MAX_PNG_BYTES = 1_000_000;
const MASK = `${SECRET_FIELDS} { -webkit-text-fill-color: transparent !important; text-shadow: none !important; transition: none !important }`;

/** A part of the viewport, in fractions of it, which holds at any zoom. */
export type Area = { readonly left: number; readonly top: number; readonly right: number; readonly bottom: number };

const WHOLE: Area = { left: 0, top: 0, right: 1, bottom: 1 };

/** Runs in the page. A picture is of the last frame drawn, which may be from before the mask or a scroll. */
function painted(): Promise<unknown> {
  return new Promise((resolve) =>
    requestAnimationFrame(() => requestAnimationFrame(() => requestAnimationFrame(resolve))),
  );
}

async function photograph(tabId: number): Promise<Blob> {
  const windowId = await showTab(tabId);
  const mask = { target: { tabId, allFrames: true }, css: MASK, origin: "USER" } as const;
  const isMasked = await browser.scripting.insertCSS(mask).then(
    () => inject({ target: { tabId }, func: painted }),
    // The browser's own pages can be photographed but not styled.
    () => false,
  );
  try {
    return await (await fetch(await browser.tabs.captureVisibleTab(windowId, { format: "png" }))).blob();
  } catch (error) {
    // Permission for the site is not enough: https://developer.chrome.com/docs/extensions/reference/api/tabs#method-captureVisibleTab
    throw /activeTab/.test(String(error)) ? new ProblemError("screenshot-permission") : error;
  } finally {
    if (isMasked) await browser.scripting.removeCSS(mask);
  }
}

/** What the tab shows in `area`, with password fields blank. */
export async function pictureOf(tabId: number, area = WHOLE): Promise<Blob> {
  const shot = await createImageBitmap(await photograph(tabId));
  const within = (fraction: number, size: number) => Math.round(Math.min(1, Math.max(0, fraction)) * size);
  const [x, y] = [within(area.left, shot.width), within(area.top, shot.height)];
  const width = Math.max(1, within(area.right, shot.width) - x);
  const height = Math.max(1, within(area.bottom, shot.height) - y);
  const scale = Math.min(1, MAX_SIDE_PX / Math.max(width, height));
  const canvas = new OffscreenCanvas(Math.ceil(width * scale), Math.ceil(height * scale));
  canvas.getContext("2d")?.drawImage(shot, x, y, width, height, 0, 0, canvas.width, canvas.height);
  shot.close();
  const png = await canvas.convertToBlob();
  return png.size <= MAX_PNG_BYTES ? png : canvas.convertToBlob({ type: "image/jpeg", quality: 0.85 });
}
