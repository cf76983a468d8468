import * as z from "zod/mini";

const command = { id: z.string(), method: z.string(), params: z.array(z.unknown()), ts: z.number() };

export const entryShape = z.object({ ...command, rank: z.number(), seq: z.optional(z.int()) });
