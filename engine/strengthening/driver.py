"""Runs in the sandbox just before a generator script, whose functions it calls."""

import random as _random
from typing import Any as _Any


def _draw(seed: int, as_call: bool) -> _Any:
    """One input, and whether the script's own `valid` takes it."""
    if "generate" not in globals():
        raise NameError("the script must define generate(random)")
    _random.seed(seed)
    given = globals()["generate"](_random)
    # As Python text, an assert script's arguments keep their tuples and sets.
    return [", ".join(map(repr, given)) if as_call else given, _valid(given)]


def _valid(given: _Any) -> bool | None:
    return bool(globals()["valid"](given)) if "valid" in globals() else None
