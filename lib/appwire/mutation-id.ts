const OURS = /^sidewire:(.+):[^:]+$/;

/** A refused id stays refused, so each stamp of a message has its own, which still names the message. */
export const mutationIdFor = (messageId: string, nonce: string): string => `sidewire:${messageId}:${nonce}`;

export const messageIdOf = (mutationId: string): string => OURS.exec(mutationId)?.[1] ?? mutationId;
