threads: Threads
newThread: New thread
more: More
needs: Needs you
noNeeds: Nothing needs you. Approvals, questions, failed runs and held messages will appear here.
connections: Connections
dismiss: Dismiss
welcome: Welcome to Sidewire
welcomeHint: Talk to agents and steer them from the page you are on. Connect a model or an agent to begin.
addConnection: Add connection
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
