"""How many of LeetCode's listed before/after pairs `repairlab pair` recovers from text and tags, and how fast."""

import argparse
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from repairlab.annotations import Study
from repairlab.annotations.pairing.pairs import list_pairs


def repairlab(*arguments: object) -> float:
    start = time.perf_counter()
    subprocess.run([sys.executable, "-m", "repairlab.tui", *map(str, arguments)], check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - start


def paired(imported: Path, *options: object) -> tuple[set[tuple[str, str]], float]:
    path = shutil.copy(imported, imported.with_name("paired.db"))
    seconds = repairlab("pair", path, *options)
    with Study(path) as study:
        return {(pair.before, pair.after) for pair in list_pairs(study)}, seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=Path(__file__).resolve().parents[2] / "shared" / "data")
    data = parser.parse_args().data
    with tempfile.TemporaryDirectory() as folder:
        imported = Path(folder) / "imported.db"
        repairlab("import", imported, data / "leetcode")
        listed, _ = paired(imported, "--top", 0)
        print(f"Listed pairs across the cutoff with both statements: {len(listed)}")
        for top in (1, 3, 10):
            found, seconds = paired(imported, "--no-listed", "--top", top)
            hits = len(found & listed)
            share = hits / len(listed)
            print(f"--no-listed --top {top}: {hits} ({share:.1%}) among {len(found):,} pairs, {seconds:.1f} s")


if __name__ == "__main__":
    main()
