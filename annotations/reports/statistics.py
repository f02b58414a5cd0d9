"""Intervals and tests. Answers to one problem are not independent, so the problem is the sampling unit throughout."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from math import comb, sqrt
from operator import attrgetter
from typing import Protocol

import numpy

from repairlab.annotations.reports.tables import Figure, Rate, Unit

RESAMPLES = 2_000
# With fewer problems, a percentile bootstrap is far too sure of itself.
FEWEST_PROBLEMS = 10
_TOO_FEW = f"under {FEWEST_PROBLEMS} problems"
_Z = 1.959963984540054
"""The normal distribution's 97.5th percentile. scipy takes a second to import, so only the tests of significance do."""
_problem, _id = attrgetter("problem"), attrgetter("id")

Observations = Iterable[tuple[str, float]]
"""Values, each with its problem."""


class OfProblem(Protocol):
    @property
    def id(self) -> str: ...

    @property
    def problem(self) -> str: ...


class Denominator:
    """The items that one or more rates are taken over."""

    def __init__(self, items: Sequence[OfProblem]) -> None:
        self.total = len(items)
        self._sizes = Counter(map(_problem, items))
        self._squares = sum(size * size for size in self._sizes.values())

    def rate(self, hits: Sequence[OfProblem]) -> Rate:
        """A Wilson interval on the effective sample size. With one item for each problem, it is the plain one."""
        if not self.total:
            return Rate(0, 0, None, None)
        share = len(hits) / self.total
        size = self.total**2 / self._squares  # right if a problem's answers always agree, and all we know at 0 or 1
        if 0 < share < 1:
            by_problem = Counter(map(_problem, hits))
            spread = share**2 * self._squares
            spread += sum(count * (count - 2 * share * self._sizes[problem]) for problem, count in by_problem.items())
            if len(self._sizes) > 1:
                size = min(self.total, share * (1 - share) * self.total**2 / max(spread, 1e-9))
        centre = (share + _Z**2 / (2 * size)) / (1 + _Z**2 / size)
        half = _Z * sqrt(share * (1 - share) / size + _Z**2 / (4 * size**2)) / (1 + _Z**2 / size)
        return Rate(len(hits), self.total, max(0.0, centre - half), min(1.0, centre + half), list(map(_id, hits)))


def rate(hits: Sequence[OfProblem], items: Sequence[OfProblem]) -> Rate:
    return Denominator(items).rate(hits)


def mean(observations: Observations, unit: Unit = Unit.NUMBER) -> Figure:
    """The mean, with a percentile interval from a bootstrap over problems."""
    value, resampled = _bootstrap(observations, seed=0)
    return _figure(value, resampled, unit)


def difference(first: Observations, second: Observations) -> tuple[Figure, Figure]:
    """The first group's mean less the second's, and its two-sided p, resampling each group's own problems."""
    (left, lefts), (right, rights) = _bootstrap(first, seed=1), _bootstrap(second, seed=2)
    if left is None or right is None or lefts is None or rights is None:
        value = None if left is None or right is None else left - right
        return _figure(value, None, Unit.POINTS), Figure(None, Unit.PROBABILITY, reason=_TOO_FEW)
    gaps = lefts - rights
    tail = min(int((gaps <= 0).sum()), int((gaps >= 0).sum()))
    p = min(1.0, 2 * (tail + 1) / (RESAMPLES + 1))
    return _figure(left - right, gaps, Unit.POINTS), Figure(p, Unit.PROBABILITY)


@dataclass(frozen=True)
class RankSum:
    first_mean: float
    second_mean: float
    p: float
    delta: float
    """Cliff's δ."""


def rank_sum(first: Sequence[float], second: Sequence[float]) -> RankSum:
    """The exact two-sided Mann–Whitney test. With ties, exactness takes every permutation."""
    from scipy import stats

    tied = len({*first, *second}) < len(first) + len(second)
    exact = stats.PermutationMethod(n_resamples=numpy.inf) if tied and min(len(first), len(second)) > 1 else "exact"
    result = stats.mannwhitneyu(first, second, method=exact)
    delta = 2 * float(result.statistic) / (len(first) * len(second)) - 1
    return RankSum(float(numpy.mean(first)), float(numpy.mean(second)), float(result.pvalue), delta)


def holm(ps: Sequence[float]) -> list[float]:
    adjusted, highest = [0.0] * len(ps), 0.0
    for place, index in enumerate(sorted(range(len(ps)), key=ps.__getitem__)):
        highest = max(highest, min(1.0, (len(ps) - place) * ps[index]))
        adjusted[index] = highest
    return adjusted


def mcnemar(only_first: int, only_second: int) -> float:
    from scipy import stats

    discordant = only_first + only_second
    return float(stats.binomtest(only_first, discordant).pvalue) if discordant else 1.0


def pass_at(k: int, accepted: int, trials: int) -> float:
    """The unbiased estimate that at least one of k trials is accepted."""
    return 1 - comb(trials - accepted, k) / comb(trials, k)


def _bootstrap(observations: Observations, seed: int) -> tuple[float | None, numpy.ndarray | None]:
    sums: dict[str, float] = defaultdict(float)
    sizes: dict[str, int] = defaultdict(int)
    for problem, value in observations:
        sums[problem] += value
        sizes[problem] += 1
    if len(sums) < FEWEST_PROBLEMS:
        return (sum(sums.values()) / sum(sizes.values()) if sums else None), None
    # Problems with equal sums and sizes are interchangeable, so draw how many of each kind: far less work for rates.
    kinds, counts = numpy.unique([(round(sums[key], 9), sizes[key]) for key in sums], axis=0, return_counts=True)
    random = numpy.random.default_rng(seed)
    if len(kinds) * 10 < len(sums):
        totals = random.multinomial(len(sums), counts / len(sums), RESAMPLES) @ kinds
        resampled = totals[:, 0] / totals[:, 1]
    else:
        values, weights = numpy.repeat(kinds[:, 0], counts), numpy.repeat(kinds[:, 1], counts)
        draws = (random.integers(len(sums), size=(RESAMPLES // 20, len(sums))) for _ in range(20))
        resampled = numpy.concatenate([values[drawn].sum(1) / weights[drawn].sum(1) for drawn in draws])
    return float(kinds[:, 0] @ counts / (kinds[:, 1] @ counts)), resampled


def _figure(value: float | None, resampled: numpy.ndarray | None, unit: Unit) -> Figure:
    if value is None or resampled is None:
        return Figure(value, unit, reason="no members" if value is None else _TOO_FEW)
    low, high = numpy.percentile(resampled, [2.5, 97.5])
    return Figure(value, unit, float(low), float(high))
