send: Send selection to “{thread}”
sendNew: Send selection to a new thread on {connection}
sendNowhere: Send selection to Sidewire
addSelection: Add selection to your message
addLink: Add link to your message
addImage: Add image to your message
addPage: Add this page to your message
addScreenshot: Add a screenshot to your message
addElement: Point at an element…
