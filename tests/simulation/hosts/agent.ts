import { delay } from "../../../lib/io/runtime.ts";

/** How long each piece of a reply takes, so that sends find the thread idle, starting, running and ending. */
export const pauseMs = (world) => world.spread(3000);

/** An agent in `process` that answers in two pieces, and tells the observer of each turn. */
export function scriptedAgent({ world, runtime }, observer) {
  return {
    capabilities: async () => [],
    models: async () => [{ id: "scripted" }],
    async reply(turn) {
      observer.ran(turn.reply().parentId);
      for (const piece of ["Very ", "well."]) {
        await delay(runtime, pauseMs(world), turn.signal);
        turn.write("text", piece);
      }
    },
  };
}
