task: Done
imageLoad: Load image from {host}
imageLoading: Loading image from {host}…
imageFailed: This image cannot be shown here. Open it on {host}
