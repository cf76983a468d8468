title: Outbox
queued: Queued
held: Held
sending: Sending
hold: Hold
release: Release
text: New wording
gone: This message left the outbox before your change was saved. Copy what you need from here.
more: Show more ({count})
attachments:
  1: 1 attachment
  n: $1 attachments
