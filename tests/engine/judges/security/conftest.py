import shutil
from contextlib import closing

import pytest

from repairlab.engine.judges.security.judge import SecurityJudge
from repairlab.engine.judges.security.semgrep import find_semgrep


@pytest.fixture(scope="module")
def judge():
    if not (find_semgrep() and shutil.which("gcc")):
        pytest.skip("needs semgrep and gcc")
    with closing(SecurityJudge()) as made:
        yield made
