search: Search all threads
hits: Results
noHits: Nothing matches. Try fewer words.
none: No threads yet. One is listed once you have written to it.
noneArchived: No archived threads.
archived: Archived
activity:
  running: Running
  waiting: Needs you
  error: Failed
actions: Actions
rename: Rename
renameTitle: Rename thread
title: Title
archive: Archive
unarchive: Unarchive
delete: Delete
deleteTitle: Delete this thread?
deleteHint: “{title}” will be deleted, also from a server that can delete threads. This cannot be undone.
exportMarkdown: Export as Markdown
exportJson: Export as JSON
import: Import
importTooLarge: The file is larger than 256 MiB.
showMore: Show {count} more
