"""The screen on which a person compares two problems from either side of the cutoff."""
