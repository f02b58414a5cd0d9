"""From a file on disk, however it was saved, to rows of named fields."""
