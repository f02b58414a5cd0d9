import json

import pytest


@pytest.fixture
def report(cli, study):
    """`report("repair", "by_round")` is that table of the JSON report, with its rows also under their keys in `at`."""

    def read(section, table, *flags):
        result = cli("report", study.path, section, "--format", "json", *flags)
        found = json.loads(result.stdout)["sections"][section]["tables"][table]
        return {**found, "at": {tuple(row[key] for key in found["keys"]): row for row in found["rows"]}}

    return read
