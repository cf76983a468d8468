/** The parameters of a thread's commands, as they come from outside. */
import { z } from "zod";
import { LIMITS } from "../../model/limits.ts";
import { base64Of } from "../file-data.ts";

const id = z.string().min(1).max(256);
const metadata = z.record(z.string(), z.unknown()).optional();

/** Python writes null for what is not set. */
const unset = <T extends z.ZodType>(schema: T) => schema.nullish().transform((value) => value ?? undefined);

const text = z.object({ type: z.literal("text"), text: z.string(), metadata });
const file = z.object({
  type: z.literal("file"),
  // The host fetches nothing, and has no model's server fetch anything either.
  url: z.string().refine((url) => base64Of(url) !== undefined, "a file must be a base64 data: URL"),
  mediaType: z.string().min(1),
  filename: z.string().optional(),
  metadata,
});

const message = z.object({
  id,
  role: z.literal("user"),
  parts: z.array(z.discriminatedUnion("type", [text, file])).min(1),
  parentId: id.nullish(),
  metadata,
  "~admit": z.never().optional(),
});

const placement = { runId: id, insertAfter: id.nullish(), insertBefore: id.nullish() };
const behavior = z.enum(["auto", "queue", "steer", "preempt"]).default("auto");
const rewind = { runId: id, sourceId: id, runAnchorMessageId: id.nullable() };

export const PARAMS = {
  send: z
    .object({
      ...placement,
      behavior,
      message: message.optional(),
      messageId: id.optional(),
      runAnchorMessageId: id.nullish(),
    })
    .refine((params) => !params.message !== !params.messageId, "give either message or messageId"),
  dequeue: z.object({ messageId: id }),
  edit: z.object({ ...rewind, message }),
  reload: z.object(rewind),
  stop: z.object({ runId: id, epoch: unset(z.int()) }),
  continue: z.object({}),
  input: z.object({ requestId: id, response: z.json() }),
  configure: z.object({
    model: z.string().trim().max(256).optional(),
    effort: z.string().trim().max(64).optional(),
    system: z.string().trim().max(LIMITS.messageChars).optional(),
  }),
};

export type Params = { [Name in keyof typeof PARAMS]: z.output<(typeof PARAMS)[Name]> };

export const RESPONSES = {
  "tool-approval": z
    .object({
      decision: z.enum(["approve", "reject", "edit", "respond"]),
      editedArgs: unset(z.record(z.string(), z.unknown())),
      message: unset(z.string()),
    })
    .refine(({ decision, editedArgs }) => decision !== "edit" || editedArgs, "an edit needs editedArgs"),
  "tool-call": z.object({ output: z.json(), isError: unset(z.boolean()) }),
};
