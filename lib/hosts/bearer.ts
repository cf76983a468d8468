/** Its time depends only on the length of `offered`. Web Crypto has no such comparison. */
function matches(offered: string, token: string): boolean {
  let difference = offered.length ^ token.length;
  for (let index = 0; index < offered.length; index++) {
    difference |= offered.charCodeAt(index) ^ token.charCodeAt(index % token.length);
  }
  return difference === 0;
}

export type Gate = (ctx: { headers: Record<string, string> }) => Promise<void>;

/** An `authorize` that admits only `Authorization: Bearer <token>`. */
export function bearerGate(token: string): Gate {
  return async ({ headers }) => {
    const offered = /^bearer +(.+)$/i.exec(headers.authorization ?? "")?.[1];
    if (offered && matches(offered, token)) return;
    throw new Response("the token is missing or wrong", { status: 401 });
  };
}

/** The gate's refusal of these headers, if it has one. */
export const refusalOf = (gate: Gate, headers: Record<string, string>): Promise<Response | undefined> =>
  gate({ headers }).then(
    () => undefined,
    (refusal: Response) => refusal,
  );
