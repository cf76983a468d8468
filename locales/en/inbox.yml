title: Needs you
request: The agent asks
approveTool: Let the agent run {tool}?
approveAny: Let the agent run this tool?
approve: Approve
reject: Reject
resultOfTool: The agent needs the result of {tool}.
resultOfAny: The agent needs the result of a tool.
result: Result
declined: The user declined to run this tool.
answer: Answer
unknown: The agent is waiting for something that Sidewire cannot answer. Answer it in the server's own app, or steer the run past it with a message.
ownWords: Or in your own words
note: Add a note
recommended: Recommended. {detail}
delegate: You decide
fallback: Use the default
fallbackIs: "Default: {fallback}"
skip: Skip
progress: "{done} of {total}"
continue: Continue
