import { startNodeHost } from "../../support/node-host.ts";

/** The Node host as it ships. Run from source, it would carry a compiler. */
export const startBuiltHost = (options) => startNodeHost({ ...options, program: ["dist/cli/main.js"] });
