import { expect, test } from "vitest";
import { Snapshot, THREAD_CAPABILITIES } from "../../../lib/worker/backends/statewire/snapshot.ts";

test.each([
  [5, THREAD_CAPABILITIES],
  [["send", {}], ["send"]],
])("a host's malformed settings, notice and capabilities (%j) reach no view", (capabilities, kept) => {
  const snapshot = new Snapshot({ missing: new Set() }, false);
  snapshot.read({ capabilities, settings: { model: {}, system: "Be brief." }, notice: { code: 5, detail: {} } });
  const state = snapshot.state.get();
  expect([state.capabilities, state.settings, state.notice]).toEqual([
    kept,
    { system: "Be brief." },
    { code: "unexpected" },
  ]);
});
