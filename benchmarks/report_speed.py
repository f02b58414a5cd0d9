"""Time a whole report on 100,000 attempts, beside one on 10,000 and a plain read of the same rows."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

from large_study import build


def seconds(*arguments: object) -> float:
    start = time.perf_counter()
    subprocess.run([sys.executable, *map(str, arguments)], check=True, capture_output=True)
    return time.perf_counter() - start


def main() -> None:
    read = "import sqlite3, sys; sqlite3.connect(sys.argv[1]).execute('SELECT * FROM attempts').fetchall()"
    with tempfile.TemporaryDirectory() as folder:
        for size in (10_000, 100_000):
            study = Path(folder, f"{size}.db")
            build(study, size)
            report = ("-m", "repairlab.tui", "report", study)
            before, measuring = seconds(*report), seconds(*report, "complexity")
            text, html, plain = seconds(*report), seconds(*report, "--format", "html"), seconds("-c", read, study)
            print(f"{size:,} attempts")
            print(f"  whole report, complexity not yet measured  {before:5.1f} s")
            print(f"  measuring complexity, once                 {measuring:5.1f} s")
            print(f"  whole report as text                       {text:5.1f} s, {text / plain:.1f}× reading every row")
            print(f"  whole report as HTML with plots            {html:5.1f} s")


if __name__ == "__main__":
    main()
