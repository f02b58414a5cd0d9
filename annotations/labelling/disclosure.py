"""Which cases a person may learn the others' labels on.

Even a count gives a label away: label one item, and see whether the number of disagreements rose. So a case is
withheld from someone who has yet to label it, and their own label is sealed before anything about the case is shown.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from repairlab.annotations.labelling.assignments import Task, assigned_items, current_assignments
from repairlab.annotations.labelling.cases import Case, load_cases, seal
from repairlab.annotations.labelling.progress import unfinished
from repairlab.annotations.store.file import StudyFile


@dataclass(frozen=True)
class Disclosure:
    cases: tuple[Case, ...]
    """Those that may be shown now."""
    unsealed: tuple[Case, ...]
    """Those that may be shown once the viewer's labels on them are sealed."""
    to_do: int
    """How many of the viewer's assigned items are unfinished. Their whole set is withheld until then."""
    withheld: int
    """How many cases wait for the viewer's own work."""


def disclose(study: StudyFile, viewer: str | None, cases: Sequence[Case] | None = None) -> Disclosure:
    """With no viewer, as for the lead's reports, nothing is withheld."""
    cases = load_cases(study) if cases is None else cases
    if viewer is None:
        return Disclosure(tuple(cases), (), 0, 0)
    assigned, blocked, to_do = _assigned_work(study, viewer)
    # Where nothing is assigned, whoever has begun on a scheme may go on to any of its items.
    begun = {case.scheme for case in cases if case.item not in assigned and _has_labelled(case, viewer)}
    shown, unsealed = [], []
    for case in cases:
        may_label = case.item not in assigned and case.scheme in begun and not _has_labelled(case, viewer)
        if case.item in blocked or viewer in case.conflicted or (may_label and viewer not in case.sealed):
            continue
        if viewer in case.sealed or not case.label_of(viewer):
            shown.append(case)
        else:
            unsealed.append(case)
    return Disclosure(tuple(shown), tuple(unsealed), to_do, len(cases) - len(shown) - len(unsealed))


def sealable(disclosure: Disclosure) -> list[Case]:
    """The unsealed cases on which there is something to learn. A label that stands alone can still be changed."""
    return [case for case in disclosure.unsealed if len(case.labels) > 1]


def seal_own_labels(study: StudyFile, viewer: str) -> None:
    """Fix the viewer's labels as they stand, wherever that lets them see another person's."""
    with study.transaction():
        for case in sealable(disclose(study, viewer)):
            seal(study, case, [viewer])


def _has_labelled(case: Case, viewer: str) -> bool:
    return bool(case.label_of(viewer)) or viewer in case.conflicted


def _assigned_work(study: StudyFile, viewer: str) -> tuple[set[str], set[str], int]:
    """All items assigned for labelling, those that the viewer's unfinished work blocks, and how much work that is."""
    assigned: set[str] = set()
    blocked: set[str] = set()
    to_do = 0
    for assignment in current_assignments(study):
        items = assigned_items(study, assignment)
        left = unfinished(study, [item for item in items if item.annotator == viewer])
        to_do += len(left)
        if assignment.terms.task is Task.LABEL:
            assigned.update(item.subject for item in items)
        blocked.update(item.subject for item in (items if left and assignment.terms.task is Task.LABEL else left))
    return assigned, blocked, to_do
