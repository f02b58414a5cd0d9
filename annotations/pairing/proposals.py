"""Which pairs are worth a person's look."""

from repairlab.annotations.pairing.pairs import Pair, PairSource
from repairlab.annotations.store.file import StudyFile
from repairlab.annotations.store.problems import get_problem
from repairlab.engine.cutoffs import Period
from repairlab.engine.errors import RepairlabError


def propose_pairs(study: StudyFile, top: int, *, listed: bool = True) -> list[Pair]:
    """For each problem after the cutoff: the `top` earlier ones that are most like it and, with `listed`, those that
    it lists as similar or that list it. The most alike come first."""
    before, after = _with_statements(study, Period.BEFORE), _with_statements(study, Period.AFTER)

    from repairlab.annotations.pairing.similarity import Description, similarities

    descriptions, links = {}, set()
    for problem in (get_problem(study, problem_id) for problem_id in (*before, *after)):
        descriptions[problem.id] = Description(problem.title, problem.statement, problem.tags)
        if listed:
            links |= {link for other in problem.similar for link in ((problem.id, other), (other, problem.id))}
    scores = similarities([descriptions[name] for name in after], [descriptions[name] for name in before])
    rows, columns = ({name: index for index, name in enumerate(names)} for names in (after, before))
    chosen = {
        (row, int(column)): PairSource.TEXT
        for row in rows.values()
        for column in (-scores[row]).argsort(kind="stable")[:top]
        if round(float(scores[row, column]), 4)
    }
    chosen |= {(rows[new], columns[old]): PairSource.LISTED for old, new in links if old in columns and new in rows}
    pairs = (
        Pair(before[column], after[row], round(float(scores[row, column]), 4), source)
        for (row, column), source in chosen.items()
    )
    return sorted(pairs, key=lambda pair: (-pair.score, pair.after, pair.before))


def _with_statements(study: StudyFile, period: Period) -> list[str]:
    found = study.query("SELECT id FROM problems WHERE has_statement AND period = ? ORDER BY id", [period.value])
    if names := [row[0] for row in found]:
        return names
    raise RepairlabError(
        f"The study has no problem with a statement from {period} the cutoff, so there is nothing to pair. "
        "Import problems with their dates or LeetCode numbers, or move the cutoff."
    )
