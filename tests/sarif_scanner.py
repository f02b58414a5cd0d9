"""A scanner that writes SARIF: `python sarif_scanner.py FOLDER [OUTPUT]`. It obeys comments in the code.

A line with `FLAW 416` is a finding of that CWE, unless it says `nosec`. `CHOKE` fails the file, and `CRASH` the scan.
"""

import json
import re
import shlex
import sys
from pathlib import Path

COMMAND = shlex.join([sys.executable, "-I", "-S", __file__])


def scan(folder):
    files = sorted(path for path in Path(folder).rglob("*") if path.is_file())
    results, notices = [], []
    for path in files:
        for number, line in enumerate(path.read_text(encoding="utf-8").split("\n"), 1):
            place = [
                {"physicalLocation": {"artifactLocation": {"uri": path.as_uri()}, "region": {"startLine": number}}}
            ]
            if (flaw := re.search(r"FLAW (\d+)", line)) and "nosec" not in line:
                results.append({"ruleId": f"CWE-{flaw[1]}", "message": {"text": "Flawed."}, "locations": place})
            if "CHOKE" in line:
                notices.append({"level": "error", "message": {"text": "Timed out."}, "locations": place})
            if "CRASH" in line:
                sys.exit("Out of luck.")
    run = {
        "tool": {"driver": {"name": "Toy", "version": "1.2"}},
        "artifacts": [{"location": {"uri": path.as_uri()}} for path in files],
        "invocations": [{"executionSuccessful": True, "toolExecutionNotifications": notices}],
        "results": results,
    }
    return json.dumps({"version": "2.1.0", "runs": [run]}, indent=1)


if __name__ == "__main__":
    if sys.argv[2:]:
        Path(sys.argv[2]).write_text(scan(sys.argv[1]), encoding="utf-8")
    else:
        print(scan(sys.argv[1]))
