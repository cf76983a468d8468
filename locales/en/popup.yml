openPanel: Open panel
options: Options
running: Running
calm: Nothing is waiting
calmHint: Unsent messages, running agents and their questions show up here.
unconnected: No connection yet
unconnectedHint: Connect an agent or a model to start.
connect: Set up a connection
held:
  1: 1 message is held in the outbox below.
  n: $1 messages are held in the outbox below.
