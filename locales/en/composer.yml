message: Message
hint: Ask anything
hintLive: Queue a follow-up
send: Send
stop: Stop
steer: Steer
steerHint: Give this to the agent as it works
interrupt: Interrupt
interruptHint: End the run and answer this next
attach: Attach
files: Files…
drop: Drop files to attach them
pasted: Pasted text
attachments: Attachments
detach: Detach {name}
queue: Up next
steering: Steering
takeBack: Take back
queueActions: Reorder or discard
moveUp: Move up
moveDown: Move down
steerNow: Steer with this
discard: Discard
commands: Commands and skills
