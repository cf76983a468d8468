import { z } from "zod";

const Base64 = z.base64();

/** The bytes that a file part itself holds. Any other URL has none, since nothing here is ever fetched. */
export function base64Of(url: string): string | undefined {
  const header = /^data:[^,]*;base64,/.exec(url)?.[0];
  return header === undefined ? undefined : Base64.safeParse(url.slice(header.length)).data;
}

export const textOfBase64 = (data: string): string => new TextDecoder().decode(z.util.base64ToUint8Array(data));
