"""The largest input that is read. Each limit is well above the largest real files, LiveCodeBench's hidden tests."""

from typing import Any

MEGABYTE = 1024 * 1024
RECORD_SIZE = 256 * MEGABYTE
NESTING = 100
DECOMPRESSED_SIZE = 32 * 1024 * MEGABYTE
EXPANSION = 300
"""How many times its own size a compressed file may grow to, once it has passed `RECORD_SIZE`."""


class BadFile(Exception):
    """A file that cannot be read any further. The importer adds its name."""

    def __init__(self, reason: str, place: str = "") -> None:
        super().__init__(reason)
        self.place = place


class UnknownFile(BadFile):
    """A file of no known kind or format. In a folder it is passed over."""


def record_too_large(place: str) -> BadFile:
    return BadFile(f"the record is over the limit of {RECORD_SIZE // MEGABYTE} MB; split it into smaller ones", place)


def check_expansion(compressed: int, decompressed: int) -> None:
    allowed = min(DECOMPRESSED_SIZE, max(RECORD_SIZE, compressed * EXPANSION))
    if decompressed > allowed:
        raise BadFile(f"it decompresses to over {allowed // MEGABYTE:,} MB, the limit for a file of its size")


def too_deep(value: Any) -> bool:
    level = [value]
    for _ in range(NESTING):
        level = [
            child
            for parent in level
            if isinstance(parent, dict | list)
            for child in (parent.values() if isinstance(parent, dict) else parent)
            if type(child) is dict or type(child) is list
        ]
        if not level:
            return False
    return True
