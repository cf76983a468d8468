# One message for each ProblemCode, with underscores for hyphens. A view shows the problem's detail after it.
bad_address: That is not an address. Enter one such as localhost:8080 or https://example.com.
bad_token: The token has a space or a character that tokens cannot hold. Copy it again.
unreachable: The server is not reachable. Check that it is running and that the address is right.
token_refused: The server refused the token. Enter its current token in the connection's settings.
wrong_server: Something answered, but it is the wrong kind of server. Check the kind and the address.
permission_missing: Permission to reach this address is missing. Save the connection again and choose Allow.
insecure_hub: This hub is on another computer and is not encrypted, so others on the network could read its token. Use https, or allow the unencrypted connection.
version_mismatch: The server speaks a version that Sidewire does not. Update whichever is older.
model_missing: The server does not have this model. Choose one from its list.
protocol_error: The server sent something that Sidewire cannot read. Reconnect, and update the server if it happens again.
pairing_failed: Pairing did not finish. Make a new invitation on the hub and try again.
held_by_user: Held by you. Release it to send it.
offline: Waiting for the server. It will be sent as soon as the server is back.
behind_earlier: Waiting for an earlier message, to keep the order.
refused: The server refused this.
outcome_unknown: This may or may not have arrived. Check the thread, then release it to send it again, or remove it.
session_cleared: The thread was cleared after you wrote this. Release it to send it anyway.
thread_gone: This thread no longer exists. Copy what you need into a new one.
connection_changed: The connection's address or token changed. Release it to send it there.
resume_needed: The agent has stopped, and resuming it may restart its last turn. Resume it to go on.
unsupported: This connection cannot do that.
already_sending: This message is already on its way, so it can no longer be changed.
retrying: The model is busy. Trying again.
model_error: The model could not answer. Continue to try again.
interrupted: The reply was cut off. Continue to pick it up from here.
context_trimmed: The thread is longer than the model can read, so its oldest turns were left out.
context_exceeded: This message is longer than the model can read. Shorten it, or choose a larger model.
reply_truncated: The reply reached the model's length limit. Ask it to go on.
tools_unsupported: This model cannot use tools, so it answered without them.
steer_too_late: The run ended before the agent read this. Send another message to get an answer.
agent_dead: The agent is no longer running. Resume it to go on.
agent_outdated: This session's agent is from another version of Evener. Shut it down, then send again.
agent_warning: The agent reported a problem.
attachment_unsupported: This connection or model cannot take this kind of file. Remove it, or choose another model.
empty_message: The message is empty. Write something, or remove it.
message_too_large: The message is longer than 200,000 characters. Shorten it, or attach it as a file.
attachment_too_large: A message can carry 5 MiB of attachments in all. Remove one, or attach something smaller.
too_many_attachments: A message can carry 20 attachments. Remove one first.
folder_missing: Choose the folder that the agent will work in.
file_gone: This file is no longer here. Open its message again, or attach it anew.
outbox_full: The outbox holds 10,000 messages and is full. Send or remove some first.
bad_import: This file cannot be imported. Choose a JSON file that Sidewire exported, of at most 256 MiB.
import_read_only: This imported thread can be read and searched. To continue it, add a model connection and import it again.
page_restricted: The browser does not let extensions read this page. Copy what you need and paste it instead.
page_permission: Sidewire has no access to this page yet. Allow this site, or use the right-click menu on it.
screenshot_permission: The browser allows a picture only once you have called Sidewire on this tab. Use the page's right-click menu, or press Sidewire's shortcut or toolbar icon and try again.
not_recording: Nothing is being recorded in this tab. Turn recording on, then make the fault happen again.
nothing_selected: Nothing is selected. Select some text on the page first.
no_connection: There is no connection yet. Add one in the settings.
unsent_messages: Some messages have not been sent yet. Send or remove them first.
storage_full: The disk is full, so this was not saved. Free some space and try again.
storage_corrupt: A stored record is damaged. It was set aside, not overwritten.
storage_newer: This data was saved by a newer Sidewire and has been left as it is. Update Sidewire to open it.
unexpected: Something went wrong.
