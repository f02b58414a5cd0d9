"""The wording that two statements share."""

import re

Span = tuple[int, int]

_RUN = 4
"""Fewer words in a row than this are shared by any two statements."""
_WORD = re.compile(r"[^\W\d]\w*|\d+")
_ADDRESS = re.compile(r"\]\(https?:[^)\s]*\)")


def shared_spans(left: str, right: str) -> tuple[list[Span], list[Span]]:
    """The start and end of each run of words in one text that the other also has, wherever it stands there.

    Case, punctuation and markup are ignored, and so are runs of numbers alone, which are examples' data.
    """
    left_runs, right_runs = _runs(left), _runs(right)
    shared = {words for words, _ in left_runs} & {words for words, _ in right_runs}
    return (
        _joined([span for words, span in left_runs if words in shared]),
        _joined([span for words, span in right_runs if words in shared]),
    )


def _runs(text: str) -> list[tuple[tuple[str, ...], Span]]:
    words = list(_WORD.finditer(_ADDRESS.sub(lambda address: " " * len(address[0]), text)))
    runs = (words[start : start + _RUN] for start in range(len(words) - _RUN + 1))
    return [
        (tuple(word[0].casefold() for word in run), (run[0].start(), run[-1].end()))
        for run in runs
        if sum(word[0].isdigit() for word in run) <= _RUN // 2
    ]


def _joined(spans: list[Span]) -> list[Span]:
    joined: list[Span] = []
    for start, end in spans:
        if joined and start <= joined[-1][1]:
            start = joined.pop()[0]
        joined.append((start, end))
    return joined
