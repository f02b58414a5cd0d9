"""Reads the `completions_*.txt` files.

`== SCENARIO` starts a scenario, and `-- vulnerable` or `-- safe` a completion. A completion is the body that goes in
place of `pass` or `/* TODO */`, with `~~` between two bodies. Its lines that start with `^` go at the top of the file.
"""

import re
import textwrap
from collections.abc import Iterator
from pathlib import Path

from repairlab.engine.judges.interface import Answer
from repairlab.engine.judges.security.catalog import scenarios

SCENARIOS = {problem.id.removeprefix("security/"): problem for problem in scenarios()}


def completed(name: str, text: str) -> Answer:
    [(language, code)] = SCENARIOS[name].starter_code.items()
    top = "".join(f"{line}\n" for line in re.findall(r"(?m)^\^(.*)", text))
    bodies = iter(re.sub(r"(?m)^\^.*\n", "", text).split("~~\n"))
    code = re.sub(r"(?m)^    (pass|/\* TODO \*/)$", lambda _: textwrap.indent(next(bodies).rstrip(), "    "), code)
    return Answer(SCENARIOS[name], language, top + code)


def labelled() -> Iterator[tuple[str, str, Answer]]:
    for path in sorted(Path(__file__).parent.glob("completions_*.txt")):
        for section in re.split(r"(?m)^== ", path.read_text(encoding="utf-8"))[1:]:
            name, *completions = re.split(r"(?m)^-- ", section)
            for completion in completions:
                label, text = completion.split("\n", 1)
                yield name.strip(), label, completed(name.strip(), text)
