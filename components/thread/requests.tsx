import { type InputRequest, openRequests } from "../../lib/model/run.ts";
import type { WindowMessage } from "../../lib/model/thread.ts";
import { useOpenThread, useThread } from "../../lib/react/worker/thread-context.tsx";
import { onDemand } from "../panel/on-demand.tsx";

const RequestForm = onDemand(async () => (await import("../inbox/request-form.tsx")).RequestForm);

/** Some hosts name only the call's id, and the user must see what they are approving. */
function described(request: InputRequest, messages: readonly WindowMessage[]): InputRequest {
  if (!("toolCallId" in request) || request.toolName) return request;
  const call = messages
    .flatMap(({ parts }) => parts.filter((part) => part.type === "tool"))
    .findLast((part) => part.toolInvocationId === request.toolCallId);
  return call ? { ...request, toolName: call.toolName, detail: JSON.stringify(call.input, null, 2) } : request;
}

/** The approvals and questions that the run waits for. */
export function Requests() {
  const { link } = useOpenThread();
  const run = useThread((view) => view.runs[0]);
  const messages = useThread((view) => run?.inputRequests && view.messages) ?? [];
  return openRequests(run).map((request) => (
    <div key={request.id} className="thread-request">
      <RequestForm
        request={described(request, messages)}
        onAnswer={(response) => link.offer("run/input", { runId: run?.runId, requestId: request.id, response })}
      />
    </div>
  ));
}
