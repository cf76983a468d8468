import { once } from "node:events";
import { expect, it, vi } from "vitest";
import { pairingCommands } from "../../../lib/worker/connections/pairing.ts";

it("stops waiting for the hub's approval when the user gives up", async () => {
  const finish = vi.fn((signal) => once(signal, "abort").then(() => signal.throwIfAborted()));
  const core = { env: { platform: { hasPermission: async () => true } } };
  const start = () => ({ comparison: "code", address: "https://hub.invalid", finish });
  const commands = pairingCommands(core, start, new AbortController().signal);

  commands["pairing/start"]({ invitation: "invitation" });
  const waiting = commands["pairing/finish"]({ name: "Hub" });
  await vi.waitUntil(() => finish.mock.calls.length > 0);
  commands["pairing/cancel"]();
  await expect(waiting).rejects.toMatchObject({ name: "AbortError" });
});
