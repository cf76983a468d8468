close: Close
cancel: Cancel
copy: Copy
copied: Copied
untitled: Untitled thread
save: Save
edit: Edit
remove: Remove
dismiss: Dismiss
open: Open thread
