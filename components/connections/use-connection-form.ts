import { useRef, useState } from "react";
import type { ConnectionInput, ModelChoice } from "../../lib/model/connection.ts";
import { app } from "../../lib/react/worker/app.ts";
import { useTask } from "../ui/use-task.ts";
import { askForAccess, needsConsent, urlOf } from "./access.ts";

export const takesModel = ({ kind }: ConnectionInput): boolean => kind !== "evener" && kind !== "statewire";

/** Leaves out what the form is not showing. */
function submitted(input: ConnectionInput): ConnectionInput {
  return {
    ...input,
    model: takesModel(input) ? input.model : undefined,
    allowInsecure: needsConsent(input) && input.allowInsecure,
    watch: input.kind === "evener" ? input.watch : undefined,
  };
}

const serverOf = ({ kind, address, token }: ConnectionInput) => JSON.stringify([kind, address, token]);

export function useConnectionForm(initial: ConnectionInput, onSaved: () => void) {
  const [input, setInput] = useState(initial);
  const [passed, setPassed] = useState<ConnectionInput>();
  const [offer, setOffer] = useState<{ server: string; models?: readonly ModelChoice[] }>();
  const asked = useRef("");
  const task = useTask();

  /** A failure is not shown: the user has not asked for a test, and one will name the cause. */
  function listModels() {
    const server = serverOf(input);
    if (!takesModel(input) || asked.current === server) return;
    asked.current = server;
    app.call("connection/test", { ...submitted(input), model: undefined }).then(
      ({ models }) => asked.current === server && setOffer({ server, models }),
      () => (asked.current = ""),
    );
  }

  const attempt = (work: () => Promise<void>) =>
    task.run(async () => {
      await askForAccess(input);
      await work().catch((error) => {
        listModels();
        throw error;
      });
    });

  return {
    input,
    busy: task.busy,
    problem: task.problem,
    passed: passed === input && !task.busy && !task.problem,
    offered: offer?.server === serverOf(input) ? offer.models : undefined,
    listModels,
    change(change: Partial<ConnectionInput>) {
      const next = { ...input, ...change };
      // Consent was for one host.
      setInput(urlOf(next)?.origin === urlOf(input)?.origin ? next : { ...next, allowInsecure: false });
      if (task.problem) task.clear();
    },
    test: () =>
      attempt(async () => {
        const { models } = await app.call("connection/test", submitted(input));
        setOffer({ server: serverOf(input), models });
        setPassed(input);
      }),
    save: (unsent?: "send" | "hold") =>
      attempt(async () => {
        await app.call("connection/save", { ...submitted(input), unsent });
        onSaved();
      }),
  };
}
