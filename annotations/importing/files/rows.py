"""What every kind of file is read into."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

from repairlab.annotations.importing.files.limits import UnknownFile


class Row(NamedTuple):
    place: str
    """Such as `line 3`."""
    fields: Mapping[str, Any]
    fault: str = ""
    """Why this row could not be read, though later ones can."""
    is_total: bool = False
    """A spreadsheet's line of totals, which is not a record."""


Rows = Iterator[Row]
Recognises = Callable[[Mapping[str, Any]], bool]
"""Whether some format reads a record with these fields."""


def unknown_fields(names: list[str]) -> UnknownFile:
    shown = ", ".join(repr(name[:40]) for name in names[:12]) + (", …" if len(names) > 12 else "")
    return UnknownFile(
        f"no known format has its fields ({shown}); say which holds what, as in --map problem=NAME --map code=NAME"
    )
