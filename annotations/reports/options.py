"""What a report can be asked for."""

from dataclasses import dataclass, field
from enum import StrEnum

from repairlab.annotations.store.selection import Filter
from repairlab.engine.analysis.complexity import COGNITIVE, CYCLOMATIC, Thresholds

# Each is a module in `sections` with `tables(facts)`.
SECTIONS = {
    "correctness": "Correctness of first answers",
    "errors": "Kinds of error",
    "repair": "Repair",
    "agreement": "Agreement between annotators",
    "pairs": "Pairs across the cutoff",
    "complexity": "Complexity",
    "security": "Security",
    "misuse": "API misuse",
    "determinism": "Determinism across trials",
}


class Basis(StrEnum):
    AUTO = "auto"
    """For each run, whichever covers more of its attempts; ours when they are level."""
    OURS = "ours"
    REPORTED = "reported"


@dataclass(frozen=True)
class ReportOptions:
    sections: tuple[str, ...] = ()
    """Empty for all."""
    chosen: Filter = field(default_factory=Filter)
    basis: Basis = Basis.AUTO
    without_rewordings: bool = False
    model_raters: bool = False
    """Compare model raters with the people's final labels."""
    cyclomatic: Thresholds = CYCLOMATIC
    cognitive: Thresholds = COGNITIVE
    viewer: str | None = None
    """The annotator who is looking, from whom other people's unsettled labels are kept."""
