import { z } from "zod";
import { delay, type Runtime, systemRuntime } from "../io/runtime.ts";
import { textOf } from "../model/message.ts";
import type { Agent, Turn } from "./agent.ts";
import { defineTool, Toolbox } from "./models/tools.ts";

const WORD_MS = 15;

const LABEL = "**Scripted demo.** No model is connected, so these words are canned.";

const TOUR = `${LABEL} They still travel the way a real reply does, so try to break it:

| Do this | And see |
|---|---|
| Close the panel now | The reply goes on without it |
| Send more while it runs | They queue, and each is answered once |
| Stop the host, then send | The message waits in the outbox |

First, a tool that needs no permission.`;

const NEXT = `For real answers, add a connection in the settings, or name a model when you start:

\`\`\`sh
OPENAI_BASE_URL=http://localhost:11434/v1 SIDEWIRE_MODEL=llama3.2 npm start
\`\`\``;

const TOOLS = {
  count_words: defineTool({
    description: "Counts the words in a text.",
    input: z.object({ text: z.string() }),
    execute: ({ text }) => ({ words: text.match(/\S+/g)?.length ?? 0 }),
  }),
  roll_die: defineTool({
    description: "Rolls a die.",
    input: z.object({ sides: z.int().min(2).max(1000) }),
    needsApproval: true,
    describe: ({ sides }) => `Roll a ${sides}-sided die`,
    execute: ({ sides }) => 1 + Math.floor(Math.random() * sides),
  }),
};

/** Stands in for a model, and says so. Its first reply shows streaming, a tool call and an approval. */
export function demoAgent(runtime: Runtime = systemRuntime): Agent {
  const toolbox = new Toolbox(TOOLS, runtime);
  const call = (turn: Turn, toolName: keyof typeof TOOLS, input: object) =>
    toolbox.start([{ type: "tool-call", toolCallId: runtime.uuid(), toolName, input: JSON.stringify(input) }], turn);

  async function say(turn: Turn, text: string, type: "text" | "reasoning" = "text"): Promise<void> {
    for (const word of text.split(/(?<=\s)(?=\S)/)) {
      turn.write(type, word);
      await delay(runtime, WORD_MS, turn.signal);
    }
  }

  async function afterApproval(turn: Turn): Promise<undefined> {
    await toolbox.settle(turn);
    const roll = turn.reply().parts.findLast((part) => part.type === "tool");
    const outcome = typeof roll?.output === "number" ? `The die shows **${roll.output}**.` : "The die stays put.";
    await say(turn, `${outcome} ${NEXT}`);
  }

  return {
    capabilities: async () => ["text-files", "images"],
    models: async () => [{ id: "demo", name: "Scripted demo" }],
    async reply(turn) {
      if (turn.answers.length > 0) return afterApproval(turn);
      const { text, first } = await lastAsked(turn);
      if (!first && !/\b(tool|approv|tour|demo)/i.test(text)) {
        await say(turn, `${LABEL} Your message arrived, once. Ask for the **tour** to see the tools again.`);
        return undefined;
      }
      await say(turn, "There is no model to think with, so I will follow the script.", "reasoning");
      await say(turn, TOUR);
      await call(turn, "count_words", { text });
      await say(turn, "The next one has to ask you first.");
      return call(turn, "roll_die", { sides: 6 });
    },
  };
}

async function lastAsked(turn: Turn): Promise<{ text: string; first: boolean }> {
  for await (const message of turn.history()) {
    if (message.role === "user") return { text: textOf(message), first: message.parentId === null };
  }
  return { text: "", first: true };
}
