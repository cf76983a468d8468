import { textOf } from "../../../lib/model/message.ts";
import { waitingMessages } from "../../../lib/model/run.ts";

export const plain = (message) => ({ id: message.id, role: message.role, text: textOf(message) });

/** A thread of our own host as the observer reads it, from its stored record and messages. */
export const storedThread = (id, { run }, messages) => ({
  id,
  messages: messages.map(plain),
  waiting: waitingMessages(run).map(plain),
  isRunning: run?.status === "running",
});
