export const say = (id, text, runAnchorMessageId = null) => ({
  runId: `run-${id}`,
  runAnchorMessageId,
  message: { id, role: "user", parts: [{ type: "text", text }] },
});

/** The texts of the mounted messages, oldest first. */
export const textsIn = (documents) =>
  [...documents]
    .filter(({ key }) => key?.length === 3)
    .map(({ value }) => value)
    .sort((a, b) => a.seq - b.seq)
    .map(({ parts }) => parts.map(({ text = "" }) => text).join(""));
