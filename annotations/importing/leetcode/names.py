"""LeetCode's slugs, which join all the sources for one problem."""

import re


def slug(title: str) -> str:
    """The slug that LeetCode gives a title: punctuation is dropped, and spaces become hyphens."""
    return "-".join(re.sub(r"[^a-z0-9\s-]", "", title.lower()).replace("-", " ").split())


def title(slug: str) -> str:
    """A stand-in for the title, for sources that give only the slug."""
    return " ".join(word.upper() if re.fullmatch("[ivx]+", word) else word.capitalize() for word in slug.split("-"))
