import { AuiConfig, AuiProvider, ExternalThread } from "@assistant-ui/react";
import { renderToString } from "react-dom/server";
import { expect, it } from "vitest";
import {
  StatewireThread,
  useStatewireRuns,
  useStatewireSendCommand,
  useStatewireState,
} from "../../../lib/exports/react.ts";
import { StatewireOver } from "../../../lib/statewire/client/public/transports.ts";
import { ScriptedTransport } from "../../support/scripted-transport.ts";

function read(thread, useValue) {
  let value;
  function Reader() {
    value = useValue();
    return null;
  }
  renderToString(
    <AuiProvider config={AuiConfig({ thread })}>
      <Reader />
    </AuiProvider>,
  );
  return value;
}

const threadWith = (converted) =>
  StatewireThread({
    transport: StatewireOver({ transport: new ScriptedTransport() }),
    initialState: { topic: "tea", runs: [] },
    converter: () => ({ messages: [], ...converted }),
  });

it("reads the replicated state, unless the converter returns one of its own", () => {
  expect(read(threadWith(), () => useStatewireState(({ topic }) => topic))).toBe("tea");
  expect(read(threadWith({ state: { topic: "coffee" } }), useStatewireState)).toEqual({ topic: "coffee" });
});

it("gives resting values while there is no run", () => {
  expect(read(threadWith(), useStatewireRuns)).toEqual({ runId: null, queue: [], steerQueue: [], held: [] });
});

it.each([useStatewireRuns, useStatewireSendCommand, useStatewireState])(
  "throws under another kind of thread",
  (hook) => {
    expect(() => read(ExternalThread({ messages: [] }), hook)).toThrow("when you are using StatewireThread");
  },
);
