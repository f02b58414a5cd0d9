"""The constraints that a statement lists, as checks on a function's arguments."""

import itertools
import re
import string
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from repairlab.engine.problems import Parameter
from repairlab.engine.strengthening.bounds import Bounds, Check

_SECTION = re.compile(r"(?ims)^\W*constraints\W*$(.*?)(?=^\W*(?:follow.?up|note|example|input|sample)\b|^#|\Z)")
_FIELDS = re.compile(r"(\w+)\[[ij]\] ==? \[(\w+(?:, ?\w+)+)\]")
_NODE_COUNT = re.compile(r"the number of (?:the )?nodes in .* is in the range \[(.+), (.+)\]", re.IGNORECASE)
_SUBJECTS = r"(?P<subjects>[\w\[\]]+(?:(?:,? and |, )[\w\[\]]+)*)"
_ALPHABET = re.compile(rf"{_SUBJECTS} (?:only )?(?:consists?|contains?|is|are)(?: only| of| either| an?)* (?P<rest>.+)")
_UNIQUE = re.compile(r"all (?:the |of the )?\w+ (?:of|in) (\w+) are (?:unique|distinct)", re.IGNORECASE)
_SORTED = re.compile(r"(\w+) is sorted in (?:an? )?(strictly increasing|non-decreasing|ascending) order")
_CLASSES = {
    r"lower-?\s?case and upper-?\s?case (?:English )?letters?": string.ascii_letters,
    r"upper-?\s?case and lower-?\s?case (?:English )?letters?": string.ascii_letters,
    r"lower-?\s?case (?:English )?letters?": string.ascii_lowercase,
    r"upper-?\s?case (?:English )?letters?": string.ascii_uppercase,
    r"English letters?": string.ascii_letters,
    r"digits?": string.digits,
}
_NODES = "_nodes"


@dataclass(frozen=True)
class Constraints:
    parameters: Sequence[Parameter]
    checks: dict[str, Check]
    """By the line of the statement that each comes from."""
    unread: tuple[str, ...]
    """The lines that are not checked."""

    def broken_by(self, arguments: Sequence[Any]) -> str | None:
        """The first line that these arguments break."""
        return next(
            (line for line, check in self.checks.items() if not _holds(check, self.parameters, arguments)), None
        )


def read_constraints(statement: str, parameters: Sequence[Parameter], examples: Sequence[Sequence[Any]]) -> Constraints:
    """A line that the problem's own examples break has been misread, and is left unchecked."""
    plain = re.sub(r"[`\\]|\*\*", "", statement).replace("≤", "<=").replace("≥", ">=").replace("\xa0", " ")
    section = _SECTION.search(plain)
    lines = [
        re.sub(r"^\s*[-*] ", "", line).strip().rstrip(".") for line in (section[1] if section else "").splitlines()
    ]
    names = [parameter.name for parameter in parameters]
    # "edges[i] = [u_i, v_i]" in the text says what u_i and v_i are.
    fields = {
        field.strip(): f"{name}[i][{place}]"
        for name, listed in _FIELDS.findall(plain)
        for place, field in enumerate(listed.split(","))
        if name in names and field.strip() not in names
    }
    spelled = {line: _spelled_out(line, fields) for line in lines if line}
    bounds = Bounds([*names, _NODES])
    for text in spelled.values():
        bounds.define(text)
    checks = {}
    for line, text in spelled.items():
        check = bounds.read(text) or _prose(text, names)
        if check and all(_holds(check, parameters, example) for example in examples):
            checks[line] = check
    return Constraints(parameters, checks, tuple(line for line in spelled if line not in checks))


def _spelled_out(line: str, fields: dict[str, str]) -> str:
    if count := _NODE_COUNT.fullmatch(line):
        return f"{count[1]} <= {_NODES}[i].length <= {count[2]}"
    line = re.sub(r"\b[Nn]ode\.val\b", f"{_NODES}[i][j]", line)
    return re.sub(r"\w+", lambda word: fields.get(word[0], word[0]), line)


def _holds(check: Check, parameters: Sequence[Parameter], arguments: Sequence[Any]) -> bool:
    given = list(zip(parameters, arguments, strict=False))
    values = {parameter.name: value for parameter, value in given}
    structures = [value for parameter, value in given if parameter.type in ("ListNode", "TreeNode")]
    if structures:
        values[_NODES] = [[item for item in structure if item is not None] for structure in structures]
    try:
        return check(values)
    except (TypeError, LookupError, ArithmeticError):
        return False


def _prose(line: str, names: Sequence[str]) -> Check | None:
    if (unique := _UNIQUE.fullmatch(line)) and unique[1] in names:
        return lambda values: len(set(map(repr, values[unique[1]]))) == len(values[unique[1]])
    if (order := _SORTED.fullmatch(line)) and order[1] in names:
        strict = order[2].startswith("strictly")
        return lambda values: all(a < b or (a == b and not strict) for a, b in itertools.pairwise(values[order[1]]))
    if (alphabet := _ALPHABET.fullmatch(line)) and (allowed := _symbols(alphabet["rest"])):
        subjects = re.findall(r"(\w+)(?:\[[ij]\])*(?:,? and |, |$)", alphabet["subjects"])
        if set(subjects) <= set(names) and not re.search(r"\[\d", alphabet["subjects"]):
            return lambda values: all(allowed.issuperset(_leaves(values[name])) for name in subjects)
    return None


def _symbols(text: str) -> set[str | int] | None:
    """The characters or numbers that a phrase lists; None if any word of it is not understood."""
    allowed: set[str | int] = set(re.findall(r"['\"](.)['\"]", text))
    text = re.sub(r"['\"].['\"]", "", text)
    for pattern, characters in _CLASSES.items():
        text, found = re.subn(pattern, "", text)
        allowed.update(characters if found else "")
    allowed.update(map(int, re.findall(r"-?\d+", text)))
    return None if re.sub(r"\b(?:and|or|only|the|characters?|letters)\b|-?\d+|[\s,/]", "", text) else allowed


def _leaves(value: Any) -> Iterator[Any]:
    if isinstance(value, list):
        for item in value:
            yield from _leaves(item)
    else:
        yield from value if isinstance(value, str) else [value]
