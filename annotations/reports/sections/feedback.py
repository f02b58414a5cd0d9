"""Part of `repair`: which feedback repairs which kind of error, and what it adds to asking again."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations
from statistics import median

from repairlab.annotations.reports.facts import Fact, Facts, Line
from repairlab.annotations.reports.grouping import by, grouped
from repairlab.annotations.reports.statistics import holm, mcnemar, mean, rate
from repairlab.annotations.reports.tables import Cell, Figure, Missing, Table, Unit
from repairlab.engine.attempts import FeedbackKind

Pairs = Sequence[tuple[Line, Line]]
_OUTCOMES = ("A fixed", "B fixed", "A − B", "McNemar p", "p (Holm)")
_P_COLUMN = 8  # after four keys, the rounds or the budget, and three outcomes


def tables(facts: Facts, lines: Sequence[Line], left_out: dict[str, int]) -> Iterator[Table | Missing]:
    basis = facts.basis(line.start for line in lines)
    rows: list[list[Cell]] = [
        [*key, max(len(line.rounds) for line in members), _fixed(members, 1), _fixed(members)]
        for key, members in grouped(lines, lambda line: (line.start.run, line.arm, _kind(line)))
    ]
    columns = ("most rounds", "fixed in one round", "fixed in any")
    note = "Arms can start from different failures, and in `review` and `hint` people may have picked them. "
    note += "Compare arms in the paired table."
    yield Table(
        "by_feedback", "Fix rate by kind of feedback", ("run", "arm", "feedback"), columns, rows, basis, left_out, note
    )
    yield _by_label(facts, lines, left_out)
    contrasts = list(_contrasts(lines))
    if contrasts:
        yield _paired(facts, contrasts, basis, left_out)
    else:
        yield Missing("Comparing kinds of feedback needs two arms on the same failures: `repair --feedback simple`.")
    yield _at_equal_tokens(contrasts, basis)


def _kind(line: Line) -> str:
    return line.rounds[0].feedback_kind or "unknown"


def _within(line: Line, rounds: int | None) -> bool:
    took = line.fixed_after
    return took is not None and (rounds is None or took <= rounds)


def _fixed(lines: Sequence[Line], rounds: int | None = None) -> Cell:
    return rate([line for line in lines if _within(line, rounds)], lines)


def _by_label(facts: Facts, lines: Sequence[Line], left_out: dict[str, int]) -> Table | Missing:
    labels = defaultdict(list)
    for label in facts.final:
        labels[label.subject].append(label)
    labelled = [(line, label) for line in lines for label in labels.get(line.id, ())]
    if not labelled:
        return Missing("The fix rate by label needs final labels on failures that were sent back for repair.")
    rows: list[list[Cell]] = []
    for key, members in grouped(labelled, lambda both: (both[0].start.run, both[1].scheme, both[1].value, both[0].arm)):
        everything, blind = [line for line, _ in members], [line for line, label in members if label.blind]
        rows.append([*key, _fixed(everything, 1), _fixed(everything), len(blind), _fixed(blind)])
    return Table(
        "by_label",
        "Fix rate by label",
        ("run", "scheme", "label", "arm"),
        ("fixed in one round", "fixed in any", "labelled blind", "fixed, of those labelled blind"),
        rows,
        f"final labels and {facts.basis(line.start for line, _ in labelled)}",
        {**left_out, "no final label": sum(line.id not in labels for line in lines)},
        "A label made with later rounds in sight may have been read off the fix, so rely on the blind ones.",
    )


def _contrasts(lines: Sequence[Line]) -> Iterator[tuple[str, str, str, Pairs]]:
    """Each two arms of a run with the failures that both started from. The baseline comes second."""
    for (run,), of_run in by(lines, "start.run"):
        arms: dict[str, dict[Fact, Line]] = defaultdict(dict)
        for line in of_run:
            arms[line.arm].setdefault(line.start, line)  # of two people's hints on one failure, one is paired
        kinds = {arm: _kind(next(iter(members.values()))) for arm, members in arms.items()}
        ordered = sorted(
            arms, key=lambda arm: (kinds[arm] == FeedbackKind.RESAMPLE, kinds[arm] != FeedbackKind.HINT, arm)
        )
        for first, second in combinations(ordered, 2):
            if pairs := [(line, arms[second][start]) for start, line in arms[first].items() if start in arms[second]]:
                yield run, first, second, pairs


def _outcomes(results: Sequence[tuple[Line, bool, bool]]) -> list[Cell]:
    lines = [line for line, _, _ in results]
    only_first, only_second = sum(a and not b for _, a, b in results), sum(b and not a for _, a, b in results)
    return [
        rate([line for line, fixed, _ in results if fixed], lines),
        rate([line for line, _, fixed in results if fixed], lines),
        mean([(line.problem, a - b) for line, a, b in results], Unit.POINTS),
        Figure(mcnemar(only_first, only_second), Unit.PROBABILITY),
    ]


def _with_holm(rows: Sequence[list[Cell]]) -> list[list[Cell]]:
    """The rows, with McNemar's p followed by its correction over that run's rows."""
    corrected = []
    for _, family in grouped(rows, lambda row: row[0]):
        ps = [p.value or 0 for row in family if isinstance(p := row[_P_COLUMN], Figure)]
        for row, adjusted in zip(family, holm(ps), strict=True):
            corrected.append([*row[: _P_COLUMN + 1], Figure(adjusted, Unit.PROBABILITY), *row[_P_COLUMN + 1 :]])
    return corrected


def _paired(
    facts: Facts, contrasts: Sequence[tuple[str, str, str, Pairs]], basis: str, left_out: dict[str, int]
) -> Table:
    labels = defaultdict(list)
    for label in facts.final:
        labels[label.subject].append(label.value)
    rows: list[list[Cell]] = []
    for run, first, second, pairs in contrasts:
        rounds = min(max(len(pair[side].rounds) for pair in pairs) for side in (0, 1))
        results = [(a, _within(a, rounds), _within(b, rounds)) for a, b in pairs]
        rows.append([run, first, second, "all", rounds, *_outcomes(results)])
        labelled = [(value, result) for result in results for value in labels.get(result[0].id, ())]
        for (value,), members in grouped(labelled, lambda both: both[0]):
            rows.append([run, first, second, value, rounds, *_outcomes([result for _, result in members])])
    return Table(
        "paired",
        "Arm against arm, on the same failures",
        ("run", "A", "B", "label"),
        ("rounds", *_OUTCOMES),
        _with_holm(rows),
        basis,
        left_out,
        "Both arms get as many rounds as the shorter one ran. The interval of A − B resamples problems; McNemar's "
        "exact test takes the failures as independent. Holm's correction is over each run's rows.",
    )


def _spent(line: Line) -> int:
    """Tokens up to the fix, or in all."""
    return sum(fact.tokens or 0 for fact in line.rounds[: line.fixed_after])


def _at_equal_tokens(contrasts: Sequence[tuple[str, str, str, Pairs]], basis: str) -> Table | Missing:
    rows: list[list[Cell]] = []
    uncounted = 0
    for run, first, second, pairs in contrasts:
        if _kind(pairs[0][1]) != FeedbackKind.RESAMPLE:
            continue
        counted = [pair for pair in pairs if all(fact.tokens for line in pair for fact in line.rounds)]
        uncounted += len(pairs) - len(counted)
        spent = {line: _spent(line) for pair in counted for line in pair}
        for rounds in range(1, max((len(line.rounds) for line, _ in counted), default=0) + 1):
            reached = [line for line, _ in counted if len(line.rounds) >= rounds]
            budget = round(median(sum(fact.tokens or 0 for fact in line.rounds[:rounds]) for line in reached))
            fixed = {line for line, tokens in spent.items() if line.fixed_after and tokens <= budget}
            results = [(a, a in fixed, b in fixed) for a, b in counted]
            stopped = sum(not b.fixed_after and spent[b] + (b.rounds[-1].tokens or 0) <= budget for _, b in counted)
            rows.append([run, first, second, rounds, budget, *_outcomes(results), stopped])
    if not rows:
        return Missing(
            "Setting feedback against plain resampling needs `repair --feedback resample` on the same failures as "
            "another arm, and token counts for both."
        )
    return Table(
        "equal_tokens",
        "Feedback against plain resampling, at equal tokens",
        ("run", "A", "B", "rounds of A"),
        ("token budget", *_OUTCOMES, "B stopped short"),
        _with_holm(rows),
        basis,
        {"no token counts": uncounted},
        "A budget is the median cost of that many rounds of A, prompts and replies together, and a failure is fixed "
        "if the fix came within it. Where B stopped short of the budget its rate is too low: give it more rounds.",
    )
