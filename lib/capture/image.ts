import { type Captured, capabilityFor, type PageSource } from "../model/attachment.ts";
import { LIMITS } from "../model/limits.ts";
import { ProblemError } from "../model/problem.ts";
import { inject } from "./inject.ts";
import { type Area, pictureOf } from "./picture.ts";

const DOWNLOAD_MS = 10_000;

/** Runs in the page, so it can use nothing from this module. */
function areaOfImage(url: string): Area | undefined {
  const image = [...document.images].find(({ currentSrc, src }) => currentSrc === url || src === url);
  if (!image) return undefined;
  image.scrollIntoView({ block: "nearest", inline: "nearest", behavior: "instant" });
  const { left, top, right, bottom } = image.getBoundingClientRect();
  return { left: left / innerWidth, top: top / innerHeight, right: right / innerWidth, bottom: bottom / innerHeight };
}

async function download(url: string): Promise<Blob | undefined> {
  const response = await fetch(url, { cache: "force-cache", signal: AbortSignal.timeout(DOWNLOAD_MS) });
  const blob = await response.blob();
  return response.ok && capabilityFor(blob.type) === "images" && blob.size <= LIMITS.attachmentBytes ? blob : undefined;
}

/** The image's own file where that can be had and models take its format, and otherwise the image as drawn. */
export async function captureImage({ tabId, url = "" }: PageSource): Promise<Captured> {
  const name = (url.startsWith("http") && new URL(url).pathname.split("/").pop()) || "image";
  const file = await download(url).catch(() => undefined);
  if (file) return { name, blob: file };
  const [area] = await inject<Area>({ target: { tabId }, func: areaOfImage, args: [url] });
  if (!area) throw new ProblemError("page-restricted");
  return { name, blob: await pictureOf(tabId, area) };
}
