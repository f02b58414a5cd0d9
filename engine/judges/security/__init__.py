"""Static scanning for security weaknesses. Code is checked for validity and scanned, never run."""
