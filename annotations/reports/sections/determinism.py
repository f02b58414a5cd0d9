"""How often repeated trials of one task come out differently."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence

from repairlab.annotations.reports.facts import Fact, Facts
from repairlab.annotations.reports.grouping import order
from repairlab.annotations.reports.statistics import rate
from repairlab.annotations.reports.tables import Cell, Missing, Table

_FIRST = "first answers"


def tables(facts: Facts) -> Iterator[Table | Missing]:
    first = facts.first_answers()
    ends = {(line.start, line.arm): line.rounds[(line.fixed_after or 0) - 1] for line in facts.lines}
    arms = defaultdict(set)
    for start, arm in ends:
        arms[start.run].add(arm)
    stages: dict[tuple[str, str], dict[tuple[str, str], list[Fact]]] = defaultdict(lambda: defaultdict(list))
    unsent: Counter[tuple[str, str]] = Counter()
    for fact in first:
        stages[fact.run, ""][fact.problem, fact.language].append(fact)
        for arm in arms[fact.run]:
            # Dropping the failures that were not sent back would leave the accepted trials, which always agree.
            end = fact if fact.accepted else ends.get((fact, arm), fact)
            stages[fact.run, arm][fact.problem, fact.language].append(end)
            if end is fact and fact.failed:
                unsent[fact.run, arm] += 1

    complexity = facts.complexity
    aspects: dict[str, Callable[[Fact], Hashable]] = {
        "code differs": lambda fact: fact.code,
        "status differs": lambda fact: fact.status if fact.decided else None,
        "complexity differs": lambda fact: (complexity or {}).get(fact.id),
        "findings differ": lambda fact: frozenset(facts.rules_broken(fact.id)) if _scanned(facts, fact) else None,
    }
    rows: list[list[Cell]] = []
    single = 0
    for run, arm in sorted(stages, key=order):
        repeated = [trials for trials in stages[run, arm].values() if len(trials) > 1]
        single += 0 if arm else len(stages[run, arm]) - len(repeated)
        if repeated:
            temperature = str(facts.runs[run].settings.get("temperature", "not set"))
            differing = (_differing(repeated, aspect) for aspect in aspects.values())
            stage, waiting = (f"after {arm}", unsent[run, arm]) if arm else (_FIRST, None)
            rows.append([run, temperature, stage, max(map(len, repeated)), *differing, waiting])
    if not rows:
        yield Missing("No task has more than one trial. Run `repairlab generate --trials 10`, at each temperature.")
        return
    yield Table(
        "differences",
        "Tasks whose trials differ",
        ("run", "temperature", "stage"),
        ("most trials", *aspects, "failures not sent back"),
        rows,
        facts.basis(first),
        {"tasks with one trial": single},
        "A task is a problem in a language, and counts in a column if two or more of its trials have that measure. "
        "After repair, a trial is its first accepted answer or else the arm's last; a failure that was not sent back "
        "stays as it was. Blank lines and trailing space do not make code differ.",
    )
    if complexity is None:
        yield Missing("Differences in complexity need it measured. Run `repairlab report STUDY determinism` once.")


def _scanned(facts: Facts, fact: Fact) -> bool:
    return any(row["status"] != "judge_error" for row in facts.scans.get(fact.id, ()))


def _differing(tasks: Sequence[Sequence[Fact]], aspect: Callable[[Fact], Hashable]) -> Cell:
    known = {trials[0]: [value for value in map(aspect, trials) if value is not None] for trials in tasks}
    compared = [task for task, values in known.items() if len(values) > 1]
    return rate([task for task in compared if len(set(known[task])) > 1], compared)
