import pytest

from repairlab.engine.judges.security.sarif import read_sarif
from repairlab.engine.judges.security.weaknesses import conclude
from repairlab.engine.problems import Problem
from repairlab.engine.verdicts import Finding, Status

PLACE = {"physicalLocation": {"artifactLocation": {"index": 0}, "region": {"startLine": 4, "endLine": 6}}}


def verdict(result, rule=None, extension=None):
    tool = {"driver": {"name": "Toy", "rules": [rule or {}]}, "extensions": [{"rules": [extension or {}]}]}
    result = {"message": {"text": "Uses [it](1) late."}, "locations": [PLACE], **result}
    [log] = read_sarif(
        {"runs": [{"tool": tool, "artifacts": [{"location": {"uri": "c/a%2Db.c"}}], "results": [result]}]}
    )
    return conclude(Problem("any"), log.alerts["a-b.c"])


@pytest.mark.parametrize(
    ("result", "rule", "extension"),
    [
        ({"ruleId": "r"}, {"id": "r", "properties": {"tags": ["CWE-476: NULL Pointer Dereference"]}}, None),
        ({"rule": {"id": "r"}}, None, {"id": "r", "properties": {"tags": ["external/cwe/cwe-0476"]}}),
        ({"ruleIndex": 0}, {"relationships": [{"target": {"id": "CWE-476"}}]}, None),
        ({"taxa": [{"id": "690", "toolComponent": {"name": "cwe"}}]}, None, None),
        ({"properties": {"cwe": 476}, "suppressions": [{"kind": "inSource"}]}, None, None),
    ],
)
def test_the_cwe_is_found_wherever_a_scanner_puts_it(result, rule, extension):
    assert verdict(result, rule, extension).findings == (Finding("CWE-476", "Uses it late.", 4, 6, "Toy"),)


def test_a_finding_with_no_cwe_is_left_to_a_person():
    found = verdict({"ruleId": "odd-call"})
    assert (found.status, found.findings[0].rule) == (Status.UNDECIDED, "odd-call")


def test_a_check_that_passed_is_no_finding():
    assert verdict({"ruleId": "CWE-476", "kind": "pass"}).status is Status.ACCEPTED
