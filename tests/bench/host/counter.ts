/** Our twin of the Python host's `/counter`: a plain document, in memory. */
import { resource } from "@assistant-ui/tap";
import { append, useStatewireCommands, useStatewireState } from "../../../lib/exports/host.ts";
import { serve, statewireHost } from "../../../lib/exports/node.ts";

const Counter = resource(() => {
  const [state] = useStatewireState(() => ({ count: 0, text: "" }));
  const commands = useStatewireCommands({
    increment: () => ++state.count,
    async write(text, times) {
      for (let done = 0; done < times; done++) {
        append(state, "text", text);
        await new Promise(setImmediate);
      }
    },
  });
  return { state, commands };
});

console.log((await serve(statewireHost({ transport: Counter() }))).url);
