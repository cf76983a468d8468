const digest = async (text: string) =>
  new Uint8Array(await crypto.subtle.digest("SHA-256", new TextEncoder().encode(text))).join();

export type Gate = (ctx: { headers: Record<string, string> }) => Promise<void>;

/** An `authorize` that admits only `Authorization: Bearer <token>`. Digests are compared, so timing tells nothing. */
export function bearerGate(token: string): Gate {
  return async ({ headers }) => {
    const offered = /^bearer +(.+)$/i.exec(headers.authorization ?? "")?.[1];
    if (offered && (await digest(offered)) === (await digest(token))) return;
    throw new Response("the token is missing or wrong", { status: 401 });
  };
}

/** The gate's refusal of these headers, if it has one. */
export const refusalOf = (gate: Gate, headers: Record<string, string>): Promise<Response | undefined> =>
  gate({ headers }).then(
    () => undefined,
    (refusal: Response) => refusal,
  );
