const MIB = 1024 * 1024;

/** Input past these is refused at once. The largest message still fits one 8 MiB Statewire frame. */
export const LIMITS = {
  messageChars: 200_000,
  /** All the attachments of one message together. */
  attachmentBytes: 5 * MIB,
  attachments: 20,
  /** Of a tool's input or output. It leaves the documents around it room within the wire's 512 levels. */
  jsonDepth: 256,
  outboxEntries: 10_000,
  importBytes: 256 * MIB,
  cacheBytes: 512 * MIB,
} as const;

/** A longer paste becomes an attachment. */
export const PASTE_ATTACHMENT_CHARS = 10_000;
