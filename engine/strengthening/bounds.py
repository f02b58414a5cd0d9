"""Reads comparisons such as `1 <= nums[i].length <= 2 * 10^4` into checks. Nothing in a statement is ever executed."""

import ast
import itertools
import operator
import re
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from typing import Any

Values = dict[str, Any]
Check = Callable[[Values], bool]
_Term = Callable[[Values], Any]

_COMPARISONS = {
    "<=": operator.le,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    ">": operator.gt,
}
_COMPARISON = re.compile(f"({'|'.join(_COMPARISONS)})")
_ARITHMETIC = {ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul, ast.Div: operator.truediv}
_INDEXES = ("i", "j", "k")
_HIGHEST_POWER = 64
_MOST_COMBINATIONS = 1_000_000


class Bounds:
    def __init__(self, names: Collection[str]) -> None:
        self._terms: dict[str, _Term] = {name: operator.itemgetter(name) for name in names}

    def define(self, text: str) -> None:
        """Take `n == grid.length`, where `n` is not a parameter, as saying what `n` is."""
        sides = [side.strip() for side in text.split("==")]
        new = [side for side in sides if side.isidentifier() and side not in self._terms]
        for side in sides if new else ():
            with suppress(SyntaxError, ValueError):
                # The first row stands for all; the same line, read as a check, then holds the others to it.
                self._terms |= dict.fromkeys(new, self._term(_parse(side.replace("[i]", "[0]")), {}))
                return

    def read(self, text: str) -> Check | None:
        """None unless all of it is understood."""
        parts = _COMPARISON.split(text)
        try:
            groups = [_parse(f"({part},)") for part in parts[::2]]
            checks = [
                self._check(left, _COMPARISONS[sign], right)
                for lefts, sign, rights in zip(groups, parts[1::2], groups[1:], strict=False)
                if isinstance(lefts, ast.Tuple) and isinstance(rights, ast.Tuple)
                for left, right in itertools.product(lefts.elts, rights.elts)
            ]
        except (SyntaxError, ValueError, RecursionError):
            return None
        return (lambda values: all(check(values) for check in checks)) if checks else None

    def _check(self, left: ast.expr, compare: Callable[[Any, Any], Any], right: ast.expr) -> Check:
        ranges: dict[str, _Term] = {}
        one, other = self._term(left, ranges), self._term(right, ranges)

        def check(values: Values) -> bool:
            for place in itertools.islice(_places(dict(values), list(ranges.items())), _MOST_COMBINATIONS):
                try:
                    if not compare(one(place), other(place)):
                        return False
                except IndexError:  # such as `rows[i - 1]` in the first row
                    continue
            return True

        return check

    def _term(self, node: ast.expr, ranges: dict[str, _Term]) -> _Term:
        """`ranges` gains, for each index such as `i`, the sequence that it runs over."""
        match node:
            case ast.Constant(int() | float() | str() as value):
                return lambda _: value
            case ast.Name(name) if name in self._terms:
                return self._terms[name]
            case ast.Name(name) if name in ranges:
                return operator.itemgetter(f"#{name}")
            case ast.Attribute(inner, "length" | "size") | ast.Call(ast.Name("len"), [inner]):
                sized = self._term(inner, ranges)
                return lambda values: len(sized(values))
            case ast.Subscript(inner, index):
                sequence = self._term(inner, ranges)
                if isinstance(index, ast.Name) and index.id in _INDEXES:
                    ranges.setdefault(index.id, sequence)
                    place: _Term = operator.itemgetter(f"#{index.id}")
                else:
                    place = self._term(index, ranges)
                return lambda values: _item(sequence(values), place(values))
            case ast.UnaryOp(ast.USub(), inner):
                negated = self._term(inner, ranges)
                return lambda values: -negated(values)
            case ast.BinOp(ast.Constant(int(base)), ast.Pow(), ast.Constant(int(power))) if power <= _HIGHEST_POWER:
                number = base**power
                return lambda _: number
            case ast.BinOp(left, sign, right) if type(sign) in _ARITHMETIC:
                one, other, combine = self._term(left, ranges), self._term(right, ranges), _ARITHMETIC[type(sign)]
                return lambda values: combine(one(values) + 0, other(values) + 0)  # numbers only
        raise ValueError


def _parse(text: str) -> ast.expr:
    return ast.parse(text.strip().replace("^", "**").replace(".length()", ".length"), mode="eval").body


def _item(sequence: Any, index: int) -> Any:
    if index < 0:
        raise IndexError
    return sequence[index]


def _places(values: Values, ranges: list[tuple[str, _Term]]) -> Iterator[Values]:
    if not ranges:
        yield values
        return
    name, sequence = ranges[0]
    for index in range(len(sequence(values))):
        values[f"#{name}"] = index
        yield from _places(values, ranges[1:])
