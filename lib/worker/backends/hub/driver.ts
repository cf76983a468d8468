import { createHubDriver } from "../../../appwire/driver/driver.ts";
import { systemRuntime } from "../../../io/runtime.ts";
import { hubDial } from "./dial.ts";

export const hubDriver = createHubDriver({
  runtime: systemRuntime,
  dial: hubDial,
  fetch: (input, init) => fetch(input, init),
});
