"""All that is particular to Java."""
