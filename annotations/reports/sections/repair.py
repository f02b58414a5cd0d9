"""What further rounds do to a failure."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence

from repairlab.annotations.reports.facts import Fact, Facts, Line
from repairlab.annotations.reports.grouping import by, grouped
from repairlab.annotations.reports.sections import feedback
from repairlab.annotations.reports.statistics import Denominator, rate
from repairlab.annotations.reports.tables import Cell, Chart, Count, Missing, Table
from repairlab.engine.verdicts import Status


def tables(facts: Facts) -> Iterator[Table | Missing]:
    if not facts.lines:
        yield Missing("No failure has been sent back for repair. Run `repairlab repair`, or press r in `review`.")
        return
    left_out: Counter[str] = Counter()
    lines = []
    for line in facts.lines:
        if not line.start.failed:
            left_out["had not failed" if line.start.decided else f"start: {facts.gap(line.start)}"] += 1
        elif line.fixed_after is None and not line.rounds[-1].decided:
            left_out[f"last round: {facts.gap(line.rounds[-1])}"] += 1
        else:
            lines.append(line)
    from_first = [line for line in lines if not line.start.round]
    if from_first:
        yield _by_round(facts, from_first, {**left_out, "began at a later round": len(lines) - len(from_first)})
    else:
        yield Missing("Fix rates need verdicts on failed first answers and on their repairs. Run `repairlab judge`.")
    yield from _steps(facts)
    if lines:
        yield from feedback.tables(facts, lines, left_out)


def _by_round(facts: Facts, lines: Sequence[Line], left_out: dict[str, int]) -> Table:
    failed = dict(by([fact for fact in facts.first_answers() if fact.failed], "run"))
    rows: list[list[Cell]] = []
    for (run, arm), members in by(lines, "start.run", "arm"):
        languages = {line.start.language for line in members}
        sent_back = Denominator(members)
        all_failed = Denominator([fact for fact in failed[run,] if fact.language in languages])
        took = {line: count for line in members if (count := line.fixed_after)}
        unrevealed = {line for line, count in took.items() if _has_unrevealed_tests(line.rounds[:count])}
        for round_ in range(1, max(len(line.rounds) for line in members) + 1):
            fixed = [line for line, count in took.items() if count <= round_]
            held = None if run in facts.reported_runs else rate([line for line in fixed if line in unrevealed], fixed)
            starts = list({line.start: None for line in fixed})
            rows.append([run, arm, round_, sent_back.rate(fixed), all_failed.rate(starts), held])
    return Table(
        "by_round",
        "Failed first answers that are fixed by each round",
        ("run", "arm", "round"),
        ("fixed, of those sent back", "fixed, of all that failed", "also pass unrevealed tests"),
        rows,
        facts.basis(line.start for line in lines),
        left_out,
        "“All that failed” keeps to the languages that the arm was run in. "
        "The last column is the share of the fixes that passed a hidden test which no feedback had shown; the others "
        "could be hard-coding the answers. Reported verdicts do not say.",
        Chart.CURVES,
    )


def _has_unrevealed_tests(rounds: Sequence[Fact]) -> bool:
    revealed = {
        test for fact in rounds if fact.revealed not in (None, "[]") for test in json.loads(fact.revealed or "")
    }
    return (rounds[-1].hidden_total or 0) > len(revealed)


def _steps(facts: Facts) -> Iterator[Table]:
    repairs = [fact for fact in facts.all if fact.parent in facts.by_id]
    parents = {fact: facts.by_id[fact.parent or ""] for fact in repairs}
    judged = [fact for fact in repairs if fact.decided and parents[fact].decided]
    left_out = {"no verdict that counts on one side": len(repairs) - len(judged)}
    if judged:
        present = {fact.status for fact in judged}
        statuses = [status for status in Status if status in present]
        rows: list[list[Cell]] = []
        for key, members in grouped(judged, lambda fact: (fact.run, fact.arm or "unnamed", parents[fact].status)):
            parts = {status: [fact.id for fact in part] for (status,), part in by(members, "status")}
            rows.append([*key, *(Count(len(ids := parts.get(status, [])), ids) for status in statuses)])
        title = "Status transitions from one round to the next"
        keys = ("run", "arm", "from")
        yield Table("transitions", title, keys, statuses, rows, facts.basis(judged), left_out, chart=Chart.MATRIX)
    rows = []
    for key, members in grouped(repairs, lambda fact: (fact.run, fact.arm or "unnamed")):
        whole = Denominator(members)
        compared = [fact for fact in members if fact.decided and parents[fact].decided]
        regressed = rate([fact for fact in compared if _regressed(parents[fact], fact)], compared)
        unchanged = whole.rate([fact for fact in members if fact.code == parents[fact].code])
        rows.append([*key, regressed, unchanged, whole.rate([fact for fact in members if _went_back(fact, parents)])])
    yield Table(
        "regressions",
        "Rounds that regress or repeat",
        ("run", "arm"),
        ("regressed", "changed nothing", "went back to an earlier version"),
        rows,
        facts.basis(repairs),
        left_out,
        "A round regresses if it fails after an accepted one, passes fewer tests, or no longer compiles or holds code.",
    )


def _regressed(before: Fact, after: Fact) -> bool:
    if after.accepted:
        return False
    unbuilt = (Status.COMPILE_ERROR, Status.NO_CODE)
    fewer = before.passed is not None and after.passed is not None and after.passed < before.passed
    return before.accepted or fewer or (after.status in unbuilt and before.status not in unbuilt)


def _went_back(fact: Fact, parents: dict[Fact, Fact]) -> bool:
    earlier = parents[fact]
    if earlier.code == fact.code:
        return False
    while earlier in parents:
        earlier = parents[earlier]
        if earlier.code == fact.code:
            return True
    return False
