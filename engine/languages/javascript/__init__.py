"""All that is particular to JavaScript."""
