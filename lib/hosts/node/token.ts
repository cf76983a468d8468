import { createHash, randomBytes, timingSafeEqual } from "node:crypto";
import { existsSync, readFileSync, writeFileSync } from "node:fs";

const digest = (text: string) => createHash("sha256").update(text).digest();

/** An `authorize` that admits only `Authorization: Bearer <token>`. */
export function bearerGate(token: string): (ctx: { headers: Record<string, string> }) => void {
  const expected = digest(token);
  return ({ headers }) => {
    const offered = /^bearer +(.*)$/i.exec(headers.authorization ?? "")?.[1] ?? "";
    if (!timingSafeEqual(digest(offered), expected))
      throw new Response("the token is missing or wrong", { status: 401 });
  };
}

/** The token in the file, which is made if there is none, so that clients stay valid across restarts. */
export function keptToken(file: string): string {
  const kept = existsSync(file) ? readFileSync(file, "utf8").trim() : "";
  const token = kept || randomBytes(24).toString("base64url");
  if (!kept) writeFileSync(file, `${token}\n`, { mode: 0o600 });
  return token;
}
