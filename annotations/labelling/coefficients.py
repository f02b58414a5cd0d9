"""Agreement coefficients for nominal labels, with intervals from a bootstrap over clusters.

Each coefficient is a function of sums over items. So items are summed within their cluster once, and a resample is a
matrix product.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

RESAMPLES = 2000
CONFIDENCE = 0.95
_BATCH = 100

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]

NO_ITEMS = "no item has two independent labels"
ONE_LABEL = "only one label was used, so chance alone would give full agreement"


@dataclass(frozen=True)
class Estimate:
    value: float | None
    low: float | None = None
    high: float | None = None
    reason: str = ""
    """Why the value, or its interval, is undefined."""


# In all of these, `counts` has a row for each item and a column for each label, holding how many people gave it.
# Each row sums to at least two. `clusters` numbers each item's cluster from 0.


def matching_pairs(counts: Integers) -> tuple[Integers, Integers]:
    """For each item: how many pairs of its raters agree, and how many pairs there are."""
    raters = counts.sum(axis=1)
    return (counts * (counts - 1)).sum(axis=1) // 2, raters * (raters - 1) // 2


def raw_agreement(counts: Integers, clusters: Integers) -> Estimate:
    return _estimate(np.column_stack(matching_pairs(counts)), clusters, _ratio, NO_ITEMS)


def specific_agreement(counts: Integers, clusters: Integers, label: int) -> Estimate:
    """Where one person gave this label, how often another gave it too."""
    given = counts[:, label]
    terms = np.column_stack([given * (given - 1), given * (counts.sum(axis=1) - 1)])
    return _estimate(terms, clusters, _ratio, "nobody used this label")


def cohen_kappa(first: Integers, second: Integers, clusters: Integers, labels: int) -> Estimate:
    """`first` and `second` hold two raters' label numbers for the same items."""

    def kappa(sums: Floats) -> Floats:
        shares = sums[:, 1:] / sums[:, :1]
        return _beyond_chance(shares[:, 0], (shares[:, 1 : 1 + labels] * shares[:, 1 + labels :]).sum(axis=1))

    one_hot = np.eye(labels)
    terms = np.column_stack([np.ones(len(first)), first == second, one_hot[first], one_hot[second]])
    return _estimate(terms, clusters, kappa, ONE_LABEL)


def fleiss_kappa(counts: Integers, clusters: Integers) -> Estimate:
    """Where items have different numbers of raters, each item weighs the same."""

    def kappa(sums: Floats) -> Floats:
        shares = sums[:, 1:] / sums[:, :1]
        return _beyond_chance(shares[:, 0], (shares[:, 1:] ** 2).sum(axis=1))

    matches, pairs = matching_pairs(counts)
    terms = np.column_stack([np.ones(len(counts)), matches / pairs, counts / counts.sum(axis=1, keepdims=True)])
    return _estimate(terms, clusters, kappa, ONE_LABEL)


def krippendorff_alpha(counts: Integers, clusters: Integers) -> Estimate:
    def alpha(sums: Floats) -> Floats:
        uses = sums[:, 1:]
        total = uses.sum(axis=1)
        return _beyond_chance(sums[:, 0] / total, (uses * (uses - 1)).sum(axis=1) / (total * (total - 1)))

    coincidences = 2 * matching_pairs(counts)[0] / (counts.sum(axis=1) - 1)
    return _estimate(np.column_stack([coincidences, counts]), clusters, alpha, ONE_LABEL)


def _ratio(sums: Floats) -> Floats:
    return sums[:, 0] / sums[:, 1]


def _beyond_chance(observed: Floats, chance: Floats) -> Floats:
    return np.where(chance > 1 - 1e-12, np.nan, (observed - chance) / (1 - chance))


def _estimate(
    terms: Floats | Integers, clusters: Integers, formula: Callable[[Floats], Floats], undefined: str
) -> Estimate:
    """`terms` has a row for each item. `formula` takes rows of their sums, and gives NaN where it is undefined."""
    if not len(terms):
        return Estimate(None, reason=NO_ITEMS)
    by_cluster = np.column_stack([np.bincount(clusters, weights=column) for column in terms.T])
    sums = by_cluster[np.unique(clusters)].astype(np.float64)
    with np.errstate(divide="ignore", invalid="ignore"):
        value = float(formula(sums.sum(axis=0, keepdims=True))[0])
        if np.isnan(value):
            return Estimate(None, reason=undefined)
        if len(sums) < 2:
            return Estimate(value, reason="an interval needs at least two problems")
        resampled = formula(_resample(sums))
    resampled = resampled[~np.isnan(resampled)]
    if len(resampled) < RESAMPLES * CONFIDENCE:
        return Estimate(value, reason="too few problems for an interval: it is undefined in many resamples")
    low, high = np.quantile(resampled, [(1 - CONFIDENCE) / 2, (1 + CONFIDENCE) / 2])
    return Estimate(value, float(low), float(high))


def _resample(sums: Floats) -> Floats:
    # Most clusters look alike, so it is enough to draw how many there are of each kind.
    kinds, sizes = np.unique(sums, axis=0, return_counts=True)
    random = np.random.default_rng(0)
    batches = (random.multinomial(len(sums), sizes / len(sums), _BATCH) @ kinds for _ in range(RESAMPLES // _BATCH))
    return np.concatenate(list(batches))
