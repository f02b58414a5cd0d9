"""The screen that shows how well annotators agree."""
