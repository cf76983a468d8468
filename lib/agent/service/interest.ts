import { z } from "zod";
import { MAIN_NS, MAX_WINDOW_SIDE } from "../../model/thread.ts";
import type { Chain, Interest, WindowsDocument } from "../protocol.ts";
import type { Stretch, Transcript } from "../thread/transcript.ts";

const MAX_WINDOWS = 16;
const count = z.int().min(0).max(MAX_WINDOW_SIDE);

export const Interests = z
  .array(
    z
      .strictObject({
        ns: z.string(),
        at: z.string().optional(),
        before: count,
        after: count.optional(),
        follow: z.strictObject({ before: count }).optional(),
      })
      .refine(({ at, after }) => after === undefined || at !== undefined, "after needs at"),
  )
  .max(MAX_WINDOWS);

export const FIRST_INTERESTS: readonly Interest[] = [{ ns: MAIN_NS, before: 50, follow: { before: 50 } }];

export const ThreadContext = z.strictObject({
  interest: Interests.optional(),
  values: z.record(z.string(), z.unknown()).optional(),
});

const NOTHING: Stretch = { messages: [], siblings: [], more: { before: false, after: false } };

export type Windows = { readonly document: WindowsDocument; readonly messages: Stretch["messages"] };

export async function readWindows(transcript: Transcript, interests: readonly Interest[]): Promise<Windows> {
  const stretches = await Promise.all(interests.map((interest) => readStretch(transcript, interest)));
  const windows = interests.map((interest, index) => ({
    ...interest,
    ...(interest.at !== undefined && { after: interest.after ?? 0 }),
    ...chainOf(stretches[index] as Stretch),
    // Our agents start no subagents.
    ...(interest.follow && { follows: {} }),
  }));
  return { document: { windows }, messages: stretches.flatMap(({ messages }) => messages) };
}

async function readStretch(transcript: Transcript, { ns, at, before, after = 0 }: Interest): Promise<Stretch> {
  const seq = at === undefined ? transcript.tree.headSeq : await transcript.seqOf(at);
  // Storage learns of a message a moment before the tree does.
  if (ns !== MAIN_NS || seq === undefined || seq > transcript.tree.headSeq) return NOTHING;
  return transcript.stretch(seq, before, after);
}

function chainOf({ messages, siblings, more }: Stretch): Chain {
  return { chain: messages.map(({ id }, index) => ({ id, siblings: siblings[index] ?? [id] })), more };
}
