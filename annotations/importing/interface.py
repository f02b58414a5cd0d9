"""What a format is: a test on a record's fields, and a function from one record to the things that it holds."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from repairlab.annotations.importing.records import BadRecord, Record
from repairlab.engine.attempts import Attempt, Ending, Exchange, Feedback, Run
from repairlab.engine.languages import Language
from repairlab.engine.problems import Problem
from repairlab.engine.verdicts import Verdict

if TYPE_CHECKING:
    from repairlab.annotations import Study


@dataclass(frozen=True)
class Options:
    run: str = ""
    arm: str = ""
    model: str = ""
    language: Language | None = None
    columns: Mapping[str, str] = field(default_factory=dict)
    """From a field to the column that holds it."""
    day_first: bool | None = None
    encoding: str | None = None
    skip_bad: bool = False
    dry_run: bool = False


@dataclass(frozen=True)
class Round:
    code: str
    feedback: Feedback | None = None
    """What led to this round; none for the first."""
    reported: Verdict | None = None
    """The source's own verdict. Its `reported_by` defaults to the format's name."""
    exchange: Exchange | None = None
    ending: Ending = Ending.COMPLETE
    prompt_tokens: int | None = None
    reply_tokens: int | None = None
    seconds: float | None = None


@dataclass(frozen=True)
class Chain:
    """A first answer and any rounds of repair after it. The importer gives them their ids and parents."""

    problem: str
    language: Language
    rounds: tuple[Round, ...]
    run: str = ""
    """`--run` overrides it, and without either the run is named after the file."""
    model: str = ""
    """`--model` overrides it."""
    arm: str = ""
    """For the rounds after the first. `--arm` overrides it, and without either it is `imported`."""
    trial: int | None = None
    """Without one, repeats within the file are numbered from 0."""


Item = Problem | Chain | Run | Attempt | Verdict
"""A Run, an Attempt, or a Verdict that names its attempt, is stored exactly as given."""


@dataclass(frozen=True)
class Context:
    """What a format knows besides the record. There is one for each file."""

    path: Path
    options: Options
    study: "Study"
    """Holds all that earlier files of this import added."""
    note: Callable[[str], None]
    """Adds a sentence to the closing summary. Repeats are counted."""

    @property
    def stem(self) -> str:
        """The file's name without `.jsonl.gz` and the like."""
        return re.sub(r"(?i)(\.(jsonl?|ndjson|csv|tsv|txt|xlsx|sarif))?(\.gz)?$", "", self.path.name, count=1)

    def language(self, stated: Language | None = None) -> Language:
        """The language that the record states, else `--language`, else one that the file's name holds."""
        if language := stated or self.options.language:
            return language
        named = set()
        for word in re.split(r"[^A-Za-z0-9+]+", self.stem):
            try:
                named.add(Language.parse(word))
            except ValueError:
                continue
        if len(named) != 1:
            raise BadRecord("language", "the file does not say which language the code is in; give --language")
        return named.pop()


@dataclass(frozen=True)
class Format:
    name: str
    """Shown in the summary, and kept as the source of its problems and reported verdicts."""
    matches: Callable[[Record], bool]
    """Asked of a file's first record."""
    read: Callable[[Record, Context], Iterable[Item]]
    """Called for each record. If it raises `BadRecord`, nothing from that record is kept."""
