"""The loop: ask, record, judge, and ask again."""
