"""Replies to the problem of doubling a number."""

RIGHT = "```python\ndef double(n):\n    return 2 * n\n```"
WRONG = "```python\ndef double(n):\n    return n + 1\n```"
"""Passes the example, and fails the hidden test."""
