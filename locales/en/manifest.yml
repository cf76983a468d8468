description: Talk to agents and steer them from the page you are on. What you send is never lost and never doubled.
openPanel: Open the side panel
addSelection: Add the selection to your message
