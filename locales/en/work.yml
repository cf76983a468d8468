title: Agent's work
folder: Works in
branch: Branch
context: Context
tokens: "{used} of {size} tokens"
cost: Cost
goal: Goal
setGoal: Set
tasks: Tasks
jobs: Jobs
delegates: Delegates
status:
  open: To do
  running: Running
  done: Done
  failed: Failed
  stopped: Stopped
  cancelled: Cancelled
exit: Exit {code}
pruned: The hub no longer has the earlier output.
noOutput: Nothing so far.
earlier: Show earlier
refresh: Refresh
stopDelegate: Stop delegate
fork: Fork
forkHere: Fork from here
compact:
  action: Compact
  title: Compact the context?
  hint: The agent will keep a summary in place of the older turns.
clear:
  action: Clear
  title: Clear this thread?
  hint: The agent will start again with an empty context. Anything still unsent will be held for you.
shutdown:
  action: Shut down
  title: Shut the agent down?
  hint: Its current turn and its jobs will end. The transcript is kept.
resume:
  action: Resume
  title: Resume the agent?
  hint: If it stopped in the middle of a turn, that turn will start again, and its tools may run a second time.
