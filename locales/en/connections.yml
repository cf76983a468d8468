title: Connections
add: Add connection
empty: Nothing is connected yet. Add a coding agent's hub, a Statewire host or a model.
newTitle: New connection
editTitle: Edit connection
kind: Kind
name: Name
address: Address
token: Token
model: Model
kinds:
  evener: Evener hub
  statewire: Statewire host
  openai: OpenAI-compatible
  ollama: Ollama
  anthropic: Anthropic
addressHints:
  evener: Paste the auth URL that the hub prints, or enter its address.
  statewire: The address of the host, its thread list or one thread.
  openai: OpenAI, OpenRouter, LM Studio, llama.cpp, vLLM and others.
  ollama: Leave it empty for Ollama on this computer.
  anthropic: Leave it empty unless you use a proxy.
tokenHint: The token or API key, if any. It is sent to this server only.
tokenInAddress: The address has the token in it, so this can stay empty.
tokenKept: The stored token is kept.
tokenForget: Forget it
offered: Offered by the server
offeredHint: Press Test to pick from the server's own list.
watch: Watch this hub in the background
watchHint: Notifies you when an agent needs you, also with the panel closed.
consent: Allow an unencrypted connection
consentHint: This hub is on another computer. Anyone on the network between could read its token and run commands there.
test: Test
testing: Testing…
passed: It works.
unsentOnChange: Messages are still waiting for this connection. Should they go out with the new settings?
holdUnsent: Hold them
sendUnsent: Send them
links:
  standby: Ready
  connecting: Connecting
  connected: Connected
  retrying: Offline
  stopped: Needs attention
removeTitle: Remove {name}?
removeBody: Its token and its threads are deleted from this browser. Threads that a hub or a host keeps stay there.
removeUnsent:
  1: 1 message has not been sent, and will be deleted too.
  n: $1 messages have not been sent, and will be deleted too.
localTitle: On this computer
localBody: Find a running Evener hub, Ollama or LM Studio. Nothing is contacted until you ask.
discover: Look on this computer
looking: Looking…
noneFound: No new hub, Ollama or LM Studio answered on its usual port. Start one and look again.
connect: Set up
welcome: Talk to an agent from any page
welcomeBody: Connect an Evener hub, a Statewire host or a model. Sidewire can find a hub, Ollama or LM Studio on this computer.
byHand: Enter a server's address
