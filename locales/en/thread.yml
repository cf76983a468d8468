log: Conversation
you: You
agent: Agent
loading: Loading…
empty: Nothing here yet. Write below to begin.
notCached: This thread has no copy on this computer. It will appear once its server can be reached.
moreOffline: The rest will load once the server can be reached.
toLatest: Jump to latest
failed: Failed
interrupted: Interrupted
previousVersion: Previous version
nextVersion: Next version
revise: Revise
revisedText: Revised text
runAgain: Run again
regenerate: Regenerate
thinking: Thinking…
reasoning: Reasoning
seconds: "{seconds} s"
tool:
  running: Running
  approval: Needs approval
  failed: Failed
  unfinished: Not finished
result: Result
file: File
download: Download
run:
  ready: Ready
  asleep: Asleep until you send
  running: Running
  stopping: Stopping
  waiting: Waiting for you
  stopped: Stopped
  error: Failed
link:
  connecting: Connecting to {name}…
  connected: Connected to {name}
  retrying: Offline · Retrying {name}
  stopped: Disconnected from {name}
retry: Retry now
connectionSettings: Settings
enterToken: Enter token
shortened: Start only
continue: Continue
greeting: What are we working on?
greetingHint: Ask anything, or use + to add the page you are on.
unmade: The thread could not be started
unmadeHint: Correct what is wrong here, then release your message.
connection: Connection
folder: Folder
folderHint: Where the agent works
folderUnknown: The server lists no folder by this name. Check the spelling.
suggestions: Suggestions
model: Model
effort: Effort
system: System prompt
systemHint: Optional instructions for the whole thread
default: Default
settings: Thread settings
apply: Apply
