import * as fc from "fast-check";
import { expect, it } from "vitest";
import { textOf } from "../../../lib/model/message.ts";
import { manualAgent, openThread, userMessage } from "../../support/agent-thread.ts";

it("reads every stretch of a reloaded thread as a walk over all its rows would", async () => {
  const steps = fc.array(fc.record({ pick: fc.option(fc.nat()), preempt: fc.boolean() }), {
    minLength: 1,
    maxLength: 10,
  });
  const property = fc.asyncProperty(steps, async (sends) => {
    const written = await openThread(manualAgent());
    const all = () => written.store.messages("t", 1, 99);
    for (const [index, { pick, preempt }] of sends.entries()) {
      const ids = [null, ...(await all()).map(({ id }) => id)];
      const parent = pick === null ? {} : { parentId: ids[pick % ids.length] };
      await written.send(userMessage(`u${index}`, `${index}`, parent), { behavior: preempt ? "preempt" : "steer" });
    }
    const { transcript } = (await openThread(manualAgent(), { store: written.store })).thread;

    const rows = await all();
    const ancestry = (row) => (row ? [...ancestry(rows.find(({ id }) => id === row.parentId)), row] : []);
    const childrenOf = (id) => rows.filter(({ parentId }) => parentId === id);
    const active = ancestry(rows.at(-1));
    const descent = (row) => {
      const next = childrenOf(row.id).find((child) => active.includes(child)) ?? childrenOf(row.id).at(-1);
      return next ? [next, ...descent(next)] : [];
    };
    for (const row of rows) {
      const messages = [...ancestry(row).slice(-3), ...descent(row).slice(0, 2)];
      expect(await transcript.stretch(row.seq, 3, 2)).toEqual({
        messages,
        siblings: messages.map(({ parentId }) => childrenOf(parentId).map(({ id }) => id)),
        more: { before: ancestry(row).length > 3, after: descent(row).length > 2 },
      });
      expect(transcript.tree.isActive(row.seq), textOf(row)).toBe(active.includes(row));
    }
  });
  await fc.assert(property, { seed: 1, numRuns: 150 });
});
