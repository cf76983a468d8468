export type { RequestOptions } from "../appwire/channel.ts";
export { AppwireClient, type AppwireOptions, type AppwireState } from "../appwire/client.ts";
export { AppwireError, UnansweredError } from "../appwire/error.ts";
export { type JobOutputPage, joinJobOutput, parseJobOutputPage } from "../appwire/job-output.ts";
export { beginPairing, type Pairing } from "../appwire/pairing.ts";
export { acquireThreadSubscription, type ThreadSubscription } from "../appwire/subscription.ts";
export type { Hello, Item, Notification, ReadResult, Receipt, Thread, Turn } from "../appwire/wire.ts";
export { type Dial, webSocketDial } from "../io/socket.ts";
export { ProblemError } from "../model/problem.ts";
