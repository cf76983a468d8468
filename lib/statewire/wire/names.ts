export const WS_SUBPROTOCOL = "statewire.v1";
export const WS_HEARTBEAT = "{}";
export const DEFAULT_PROTOCOL = "default";
export const RESERVED_METHOD_PREFIX = "statewire/";
export const LIST_COMMANDS_METHOD = "statewire/commands";
export const CLIENT_ID_PATTERN = /^[A-Za-z0-9._~-]{1,256}$/;

export const VERSION_HEADER = "Statewire-Version";
export const PROTOCOL_HEADER = "Statewire-Protocol";
export const CLIENT_ID_HEADER = "Statewire-Client-Id";
export const LEASE_HEADER = "Statewire-Lease";
