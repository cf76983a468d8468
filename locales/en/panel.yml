threads: Threads
newThread: New thread
more: More
needs: Needs you
noNeeds: Nothing needs you. Approvals, questions, failed runs and held messages will appear here.
connections: Connections
shortcuts: Keyboard shortcuts
shortcut:
  send: Send, or queue during a run
  newLine: New line
  steer: Steer the run
  interrupt: Interrupt and send
  stop: Stop the run
  threads: Search and switch threads
  newThread: New thread
  needs: Needs you
  compose: Go to the composer
  list: This list
