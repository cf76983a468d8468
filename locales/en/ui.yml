close: Close
cancel: Cancel
copy: Copy
copied: Copied
untitled: Untitled thread
