export { type DocumentInit, HostDocument } from "../statewire/host/document.ts";
export { ANY, readFilter } from "../statewire/host/filter.ts";
export { StatewireReject } from "../statewire/host/reject.ts";
export { useStatewireCommands } from "../statewire/host/resources/commands.ts";
export type { StatewireHost } from "../statewire/host/resources/namespaces.ts";
export { getStateHost, useStatewireState } from "../statewire/host/resources/state.ts";
export { append } from "../statewire/wire/draft.ts";
