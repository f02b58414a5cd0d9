"""After a wanted change of looks, run these with `--snapshot-update` and look at the new pictures."""

import pytest

from repairlab.tui.review.launch import review_app
from tests.builders import put_attempt
from tests.tui.review.studies import fail, put_failure, put_queue
from tests.tui.screens import Driver

CODE = 'def double(n):\n\tdp[i] = "a[/b] \x1b[31m"  # 漢字のコメント\n\treturn n + 2\n'


@pytest.mark.parametrize("size", [(80, 24), (160, 50)], ids=["80x24", "160x50"])
@pytest.mark.parametrize("keys", ["1 l", "T 1 a"], ids=["diff", "tests-light"])
def test_the_screen_looks_as_it_did(study, snap_compare, size, keys):
    put_queue(study, "add-up merge-spans zigzag")
    first = put_failure(study, code=CODE)
    fail(study, put_attempt(study, after=first, code=CODE.replace("n + 2", "n ** 2")), "25")

    async def prepare(pilot):
        await Driver(pilot).press(keys)

    assert snap_compare(review_app(study, "ana"), terminal_size=size, run_before=prepare)
