"""One annotator's side of a study: their queue, the items as they may see them, and all that they write."""
