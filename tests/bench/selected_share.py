"""Measures the share of a repository's test methods that `fusectl test` selects for real changes."""

import argparse
import re
import statistics
import subprocess

from . import changes

TEST_MARK = r"^\s*\[(\w*Fact|\w*Theory|Test|TestMethod|DataTestMethod)\b"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    changes.add_arguments(parser)
    arguments = parser.parse_args()
    repositories = changes.Repositories(arguments.repositories)
    for repo, group in changes.select(arguments, repositories).items():
        shares = []
        with changes.open_bench(repo, repositories, arguments) as bench:
            for change in group:
                bench.move(change.base, content=change.head)
                search = [
                    "git",
                    "-C",
                    str(repositories.source(repo)),
                    "grep",
                    "-cP",
                    TEST_MARK,
                    change.head,
                    "--",
                    "*.cs",
                ]
                counts = subprocess.run(search, check=False, capture_output=True, text=True).stdout
                suite = sum(map(int, re.findall(r"(?m):(\d+)$", counts)))
                shares.append(bench.answer("test", "--select-only")["selectedCount"] / max(suite, 1))
        mean, median = statistics.fmean(shares), statistics.median(shares)
        print(f"{repo}: {len(shares)} changes; mean {mean:.1%}, median {median:.1%}, none for {shares.count(0)}")


if __name__ == "__main__":
    changes.run(main)
