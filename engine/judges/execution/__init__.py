"""The judge that runs an answer against its problem's tests."""
