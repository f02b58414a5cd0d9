"""Time and peak memory of `repairlab import` on 10,000 and 100,000 generated attempts, each with a verdict.

The targets are 30 s and 300 MB for 100,000, and linear growth.
"""

import argparse
import csv
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

PROBLEMS = 1_000
LANGUAGES = ("c", "cpp", "java", "python", "javascript")


def rows(count: int) -> Iterator[dict[str, str]]:
    """About 800 characters of code each. Repeats of a problem and language become trials."""
    chance = random.Random(0)
    for index in range(count):
        yield {
            "problem": f"problem-{index % PROBLEMS}",
            "language": LANGUAGES[index // PROBLEMS % len(LANGUAGES)],
            "status": chance.choice(("accepted", "wrong_answer", "time_limit")),
            "code": "".join(f"    total += weight[{chance.getrandbits(40)}] * 2;\n" for _ in range(20)),
        }


def write(path: Path, count: int) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        if path.suffix == ".csv":
            writer = csv.DictWriter(file, list(next(rows(1))))
            writer.writeheader()
            writer.writerows(rows(count))
        elif path.suffix == ".json":
            file.writelines(("," if index else "[") + json.dumps(row) for index, row in enumerate(rows(count)))
            file.write("]")
        else:
            file.writelines(json.dumps(row) + "\n" for row in rows(count))


def measure(suffix: str, count: int) -> float:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, f"attempts.{suffix}")
        write(path, count)
        command = [sys.executable, "-m", "repairlab.tui", "import", str(Path(folder, "study.db")), str(path)]
        start = time.perf_counter()
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
            assert process.stdout
            output = process.stdout.read()
            usage = os.wait4(process.pid, 0)[2]
        seconds = time.perf_counter() - start
    if f"Added: {count:,} attempts, {count:,} reported verdicts." not in output:
        sys.exit(f"The import failed: {output}")
    cpu = usage.ru_utime + usage.ru_stime
    print(f"{suffix:5} {count:>7,} attempts  {seconds:5.1f} s  {cpu:5.1f} s CPU  {usage.ru_maxrss / 1024:4.0f} MB")
    return cpu


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--format", action="append", choices=["jsonl", "json", "csv"], help="default: all three")
    for suffix in parser.parse_args().format or ["jsonl", "json", "csv"]:
        small, large = measure(suffix, 10_000), measure(suffix, 100_000)
        print(f"{suffix:5} ten times the attempts took {large / small:.1f} times the CPU time", flush=True)


if __name__ == "__main__":
    main()
