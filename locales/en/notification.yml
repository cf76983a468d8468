untitled: Untitled thread
question: The agent has a question
approval: The agent needs your approval
failure: A run failed
held: A message was not sent
keptInDraft: The selection is in your draft, not sent
notAdded: Nothing was taken from the page
badge: "Sidewire: {count} waiting"
