"""Reading code without running it: syntax trees, complexity and diffs."""
