from hypothesis import given
from hypothesis import strategies as st

from repairlab.annotations.pairing.wording import shared_spans


def shared(left, right):
    return [[text[a:b] for a, b in spans] for text, spans in zip((left, right), shared_spans(left, right), strict=True)]


def test_a_shared_run_is_found_wherever_it_stands_and_however_it_is_marked_up():
    left = "Load the **heaviest** crate on `top`, then stop. Rest."
    right = "Rest. First load the heaviest crate on top."
    assert shared(left, right) == [["Load the **heaviest** crate on `top"], ["load the heaviest crate on top"]]


def test_short_runs_data_and_addresses_are_not_shared_wording():
    common = " [1,2,3,4,5] ![](https://example.org/a/b/c.png)"
    assert shared("Return the total now" + common, "Return the total later" + common) == [[], []]


@given(*[st.lists(st.sampled_from(["a", "b", "İ", "7"]), max_size=30).map(" ".join)] * 2)
def test_spans_are_in_order_apart_and_the_same_from_either_side(left, right):
    spans, others = shared_spans(left, right)
    edges = [edge for span in spans for edge in span]
    assert edges == sorted(set(edges))
    assert shared_spans(right, left) == (others, spans)
