import { openRequests, withCall } from "../../lib/model/run.ts";
import { useOpenThread, useThread } from "../../lib/react/worker/thread-context.tsx";
import { onDemand } from "../panel/on-demand.tsx";

const RequestForm = onDemand(async () => (await import("../inbox/request-form.tsx")).RequestForm);

/** The approvals and questions that the run waits for. */
export function Requests() {
  const { link } = useOpenThread();
  const run = useThread((view) => view.runs[0]);
  const messages = useThread((view) => run?.inputRequests && view.messages) ?? [];
  return openRequests(run).map((request) => (
    <div key={request.id} className="thread-request">
      <RequestForm
        request={withCall(request, messages, (input) => JSON.stringify(input, null, 2))}
        onAnswer={(response) => link.offer("run/input", { runId: run?.runId, requestId: request.id, response })}
      />
    </div>
  ));
}
