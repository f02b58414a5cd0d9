import random
from itertools import combinations
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from repairlab.annotations.reports import statistics

BEFORE = [47.24, 68.63, 76.37, 75.35, 74.44]
AFTER = [15.38, 19.37, 20.17, 23.93, 22.51]


def items(*problems):
    return [SimpleNamespace(id=str(index), problem=problem) for index, problem in enumerate(problems)]


def test_the_published_comparison_comes_out():
    result = statistics.rank_sum(BEFORE, AFTER)
    assert (round(result.first_mean, 2), round(result.second_mean, 2)) == (68.41, 20.27)
    assert (round(result.p, 3), result.delta) == (0.008, 1)


@given(st.lists(st.integers(0, 3), min_size=3, max_size=3), st.lists(st.integers(0, 3), min_size=3, max_size=3))
def test_the_rank_sum_is_exact_with_ties(first, second):
    def lead(left, right):
        return sum((a > b) - (a < b) for a in left for b in right)

    pool = first + second
    leads = [
        lead([pool[i] for i in part], [pool[i] for i in range(6) if i not in part])
        for part in combinations(range(6), 3)
    ]
    seen = lead(first, second)
    tail = min(sum(other <= seen for other in leads), sum(other >= seen for other in leads))
    result = statistics.rank_sum(first, second)
    assert result.p == pytest.approx(min(1, 2 * tail / len(leads)))
    assert result.delta == pytest.approx(seen / 9)


@given(st.integers(1, 60), st.data())
def test_with_one_answer_a_problem_the_interval_is_wilsons(total, data):
    count = data.draw(st.integers(0, total))
    whole = items(*range(total))
    rate = statistics.rate(whole[:count], whole)
    assert (rate.low, rate.high) == pytest.approx(tuple(stats.binomtest(count, total).proportion_ci(method="wilson")))


def test_five_agreeing_answers_to_a_problem_say_no_more_than_one():
    once, five_times = items(*range(40)), items(*(problem for problem in range(40) for _ in range(5)))
    single, repeated = statistics.rate(once[:10], once), statistics.rate(five_times[:50], five_times)
    assert (repeated.low, repeated.high) == pytest.approx((single.low, single.high))


@pytest.mark.parametrize("ps", [[0.2], [0.04, 0.01, 0.03, 0.01], [0.9, 0.0, 0.6, 1.0, 0.02]])
def test_holm_equals_statsmodels(ps):
    from statsmodels.stats.multitest import multipletests

    assert statistics.holm(ps) == pytest.approx(list(multipletests(ps, method="holm")[1]))


def test_pass_at_k_is_the_share_of_subsets_with_an_accepted_trial():
    subsets = list(combinations([1, 1, 0, 0, 0, 0, 0], 3))
    assert statistics.pass_at(3, 2, 7) == pytest.approx(sum(map(any, subsets)) / len(subsets))


@pytest.mark.parametrize("shape", [float, round])
def test_the_bootstrap_interval_matches_theory_and_ignores_repeats_within_a_problem(shape):
    generator = random.Random(1)
    values = [shape(generator.random()) for _ in range(400)]
    figure = statistics.mean([(str(problem), value) for problem, value in enumerate(values)] * 5)
    assert figure.value == pytest.approx(sum(values) / 400)
    assert figure.high - figure.low == pytest.approx(2 * 1.96 * stats.sem(values), rel=0.1)


def test_too_little_data_gives_a_reason_and_no_number():
    assert (statistics.mean([]).value, statistics.mean([]).reason) == (None, "no members")
    gap, p = statistics.difference([("a", 1)], [("b", 0), ("c", 1)])
    assert (gap.value, gap.low, p.value) == (0.5, None, None)


def test_problems_with_equal_shares_do_not_widen_the_interval():
    whole = items(*(problem for problem in range(4) for _ in range(15)))
    even = statistics.rate(whole[::15], whole)
    assert (even.low, even.high) == pytest.approx(tuple(stats.binomtest(4, 60).proportion_ci(method="wilson")))


@pytest.mark.parametrize(("problems", "tested"), [(9, False), (10, True)])
def test_a_handful_of_problems_gives_no_bootstrap_p(problems, tested):
    gap, p = statistics.difference(*([(str(problem), value) for problem in range(problems)] for value in (1, 0)))
    assert (gap.value, gap.low is not None, p.value is not None) == (1, tested, tested)
