"""The three judges: tests, API misuse and security. `panel` picks among them."""
