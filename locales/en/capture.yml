selection: Selected text
page: This page as text
link: Link to this page
screenshot: Screenshot
element: Point at an element
console: Recorded errors
record: Record errors in this tab
endRecording: End recording
pickHint: Click an element, or use the arrow keys and Enter. Esc cancels.
allowTitle: Allow access to this site?
allowSite: Sidewire reads {site} only when you add something from it.
allowUnknown: To ask for this site alone, Sidewire first has to see the addresses of your tabs, which your browser may call your browsing history. It keeps no record of them. The right-click menu on the page needs no permission.
allow: Allow
