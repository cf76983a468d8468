import { describe } from "vitest";
import { startNodeHost } from "../../support/node-host.ts";
import { conformance, NETWORK } from "./conformance.ts";

describe("the thread host on Node", () =>
  conformance(async ({ model }) => {
    const host = await startNodeHost({ model });
    return { ...host, restart: () => host.stop("SIGKILL").then(host.start) };
  }, NETWORK));
