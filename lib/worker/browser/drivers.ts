import { systemRuntime as runtime } from "../../io/runtime.ts";
import { webSocketDial } from "../../io/socket.ts";
import type { Store } from "../../store/store.ts";
import { hubDriver } from "../backends/hub/driver.ts";
import { modelDrivers } from "../backends/model/driver.ts";
import { modelFetch } from "../backends/model/fetch.ts";
import { statewireDriver } from "../backends/statewire/driver.ts";
import type { Drivers } from "../connections/connections.ts";

export function drivers(store: Store): Drivers {
  const dial = webSocketDial((url, protocols) => new WebSocket(url, protocols));
  return {
    evener: hubDriver,
    statewire: statewireDriver({ runtime, dial, fetch }),
    ...modelDrivers({ runtime, storeFor: store.localThreads, fetchFor: modelFetch }),
  };
}
