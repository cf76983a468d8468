import { randomBytes } from "node:crypto";
import { existsSync, readFileSync, writeFileSync } from "node:fs";

/** The token in the file, which is made if there is none, so that clients stay valid across restarts. */
export function keptToken(file: string): string {
  const kept = existsSync(file) ? readFileSync(file, "utf8").trim() : "";
  const token = kept || randomBytes(24).toString("base64url");
  if (!kept) writeFileSync(file, `${token}\n`, { mode: 0o600 });
  return token;
}
