export { plain, syncArray, syncIndex, syncRecord } from "../react/chat/sync.ts";
export type * from "../react/chat/types.ts";
export { useChat } from "../react/chat/use-chat.ts";
export { useLatest } from "../statewire/client/public/use-latest.ts";
export { isRecord } from "../statewire/wire/json.ts";
