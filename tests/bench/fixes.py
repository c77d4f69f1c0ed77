"""Measure `context --task` on small changes: given a title and the tree before it, is the code that changed shown?"""

import argparse
import itertools
import re
import statistics
import time
from collections.abc import Iterator
from pathlib import Path

from . import changes
from .changes import Bench, Change
from .features import FEATURE

MOST_FILES = 3
TEST_FILE = re.compile(r"test|spec", re.IGNORECASE)
HUNK = re.compile(r"^@@ -(\d+)(?:,(\d+))? ", re.MULTILINE)


def sources(change: Change) -> list[str]:
    return [path for path in change.changed if not TEST_FILE.search(path)]


def changed_places(source: Path, change: Change) -> Iterator[tuple[str, str]]:
    """For each hunk below the usings, the longest line that it replaces, or of the three that it follows."""
    for path in sources(change):
        lines = changes.git(source, "show", f"{change.base}:{path}").split("\n")
        for start, count in HUNK.findall(changes.git(source, "diff", "-U0", change.base, change.head, "--", path)):
            first, last = int(start) - 1, int(start) - 1 + int(count or 1)
            around = lines[first:last] or lines[max(0, first - 2) : first + 1]
            line = max((each.strip("\ufeff \t\r") for each in around), key=len, default="")
            if len(line) > 10 and not line.startswith(("using ", "namespace ")):
                yield path, line


def measure(bench: Bench, change: Change, places: list[tuple[str, str]]) -> tuple[float, float, float]:
    question = ["context", f"--task={change.title}"]
    answer = bench.answer(*question)
    verbatim = {entry["path"]: entry["content"] for entry in answer["entries"] if entry["tier"] != "skeleton"}
    named = {entry["path"] for entry in answer["entries"] + answer["related"]}
    shown = statistics.fmean(line in verbatim.get(path, "") for path, line in places)
    found = statistics.fmean(path in named for path in sources(change))
    return 100 * shown, 100 * found, bench.count_tokens(bench.text(*question))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    changes.add_arguments(parser)
    arguments = parser.parse_args()
    limit, arguments.limit = arguments.limit, None
    repositories = changes.Repositories(arguments.repositories)
    rows = []
    for repo, group in changes.select(arguments, repositories).items():
        small = (each for each in group if len(sources(each)) <= MOST_FILES and not FEATURE.search(each.title))
        placed = ((each, list(changed_places(repositories.source(repo), each))) for each in small)
        with changes.open_bench(repo, repositories, arguments) as bench:
            for change, places in itertools.islice((pair for pair in placed if pair[1]), limit):
                bench.move(change.base)
                while not bench.answer("localize", f"--task={change.title}")["hasHistory"]:
                    time.sleep(0.05)
                rows.append(measure(bench, change, places))
    if not rows:
        raise changes.BenchmarkError("none of the changes is a small one")
    shown, found, tokens = zip(*rows, strict=True)
    print(
        f"Means of {len(rows)}: hunks shown {statistics.fmean(shown):.1f}%; files shown or named "
        f"{statistics.fmean(found):.1f}%; median tokens {statistics.median(tokens):,.0f}"
    )


if __name__ == "__main__":
    changes.run(main)
