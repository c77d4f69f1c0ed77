"""Measure `fusectl review` on real changes: whether it holds the diff, what it costs, and what else it names."""

import argparse
import json
import re
import statistics
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import TextIO

from tests.harness import Json

from . import changes
from .changes import Bench, BenchmarkError, Change, WorkTree, share

REDACTION = re.compile(r"\[REDACTED:[^\]]*\]")
TOKENS = re.compile(r'<review tokens="(\d+)"')


@dataclass
class Coverage:
    """The added and removed lines of one change that the answer does not show as git does."""

    missing: list[str] = field(default_factory=list)
    redacted: int = 0
    unmarked: int = 0


@dataclass(frozen=True)
class HeldOut:
    named: bool
    unchanged_files_named: int


@dataclass(frozen=True)
class Result:
    coverage: Coverage
    review_tokens: int
    diff_tokens: int
    held_out: list[HeldOut]


def bare(line: str) -> str:
    # A byte order mark is no more a part of a line's text than its indentation is.
    return line.replace("\ufeff", "").strip()


def changed_lines(tree: WorkTree) -> Iterator[tuple[set[str], list[str]]]:
    """For each file of `git diff`: its path (both, if it was renamed) and its non-blank lines with their signs."""
    patch = tree.diff("--unified=0", "--no-prefix").encode(errors="surrogateescape").decode(errors="replace")
    for section in re.split(r"(?m)^diff --git ", patch)[1:]:
        header, _, hunks = section.partition("\n@@")
        paths = set(re.findall(r"(?m)^(?:---|\+\+\+) (.+?)\t?$", header)) - {"/dev/null"}
        signed = (line for line in hunks.split("\n")[1:] if line.startswith(("+", "-")))
        yield paths, [line[0] + bare(line[1:]) for line in signed if bare(line[1:])]


def coverage_of(tree: WorkTree, entries: Sequence[Json]) -> Coverage:
    coverage = Coverage()
    for paths, lines in changed_lines(tree):
        shown = [
            line
            for entry in entries
            if entry["role"] == "changed" and entry["path"] in paths
            for line in entry["content"].split("\n")
        ]
        marked = {line[0] + bare(line[1:]) for line in shown if line.startswith(("+", "-"))}
        texts = {line[1:] for line in marked} | {bare(line) for line in shown}
        masks = [
            re.compile(".*".join(map(re.escape, REDACTION.split(line)))) for line in marked if "[REDACTED:" in line
        ]
        for line in lines:
            if line in marked:
                continue
            if line[1:] in texts:
                # Two correct diffs can disagree on which lines moved and which stayed.
                coverage.unmarked += 1
            elif any(mask.fullmatch(line) for mask in masks):
                coverage.redacted += 1
            else:
                coverage.missing.append(f"{min(paths)}: {line}")
    return coverage


def hold_out(bench: Bench, change: Change, path: str, dump: TextIO | None) -> HeldOut:
    """Review the change as if its author had forgotten one file."""
    with bench.tree.holding_out(path):
        answer = bench.answer("review", "--explain")
        differing = set(bench.tree.diff("--name-only", "--no-renames", "-z").split("\0"))
    if dump:
        case = {"repo": change.repo, "head": change.head, "right": [path], "ranking": answer["ranking"]}
        print(json.dumps(case), file=dump, flush=True)
    named = {item["path"] for item in answer["entries"] + answer["related"]}
    return HeldOut(path in named, len(named - differing))


def measure(bench: Bench, change: Change, dump: TextIO | None, *, held_out: bool) -> Result | None:
    """None if the review refuses the change as too large."""
    bench.move(change.base, content=change.head)
    entries = bench.answer("review")["entries"]
    if not entries:
        return None
    first_line = bench.text("review").partition("\n")[0]
    if not (tokens := TOKENS.match(first_line)):
        raise BenchmarkError(f"the review does not start with its token count: {first_line}")
    return Result(
        coverage_of(bench.tree, entries),
        int(tokens[1]),
        bench.count_tokens(bench.tree.diff()),
        [hold_out(bench, change, path, dump) for path in change.changed]
        if held_out and len(change.changed) > 1
        else [],
    )


def report(outcomes: Sequence[Result | None]) -> None:
    results = [result for result in outcomes if result]
    # A refused change shows none of its lines, so it stays in these denominators.
    whole = [result.coverage if result and not result.coverage.missing else None for result in outcomes]
    rows = {
        "Changes": str(len(outcomes)),
        "Refused as too large": str(len(outcomes) - len(results)),
        "Every changed line appears": share([bool(c and not c.redacted) for c in whole]),
        "  and has the sign that git gives it": share([bool(c and not c.redacted and not c.unmarked) for c in whole]),
        "Every changed line appears, some redacted": share([bool(c and c.redacted) for c in whole]),
    }
    if ratios := [result.review_tokens / result.diff_tokens for result in results if result.diff_tokens]:
        rows["Median tokens of the review"] = f"{statistics.median(r.review_tokens for r in results):,.0f}"
        rows["Median tokens of git diff"] = f"{statistics.median(r.diff_tokens for r in results):,.0f}"
        rows["Median ratio of review to git diff"] = f"{statistics.median(ratios):.2f}"
    if cases := [case for result in results for case in result.held_out]:
        counts = [case.unchanged_files_named for case in cases]
        rows["Held-out file is named"] = share([case.named for case in cases])
        rows["Unchanged files named"] = f"mean {statistics.fmean(counts):.1f}, at most {max(counts)}"
    for label, value in rows.items():
        print(f"{label:<44}{value}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    changes.add_arguments(parser)
    parser.add_argument("--no-held-out", action="store_true", help="skip the held-out measure, which takes longest")
    parser.add_argument("--dump", type=argparse.FileType("w"), help="write each held-out case's signals, for fit.py")
    arguments = parser.parse_args()
    repositories = changes.Repositories(arguments.repositories)
    outcomes: list[Result | None] = []
    for repo, group in changes.select(arguments, repositories).items():
        with changes.open_bench(repo, repositories, arguments) as bench:
            for change in group:
                print(f"{repo} {change.head[:10]} {change.title}", file=sys.stderr)
                result = measure(bench, change, arguments.dump, held_out=not arguments.no_held_out)
                if result is None:
                    print("  refused as too large", file=sys.stderr)
                elif missing := result.coverage.missing:
                    print(f"  lines missing: {len(missing)}, first {missing[0][:200]}", file=sys.stderr)
                outcomes.append(result)
    report(outcomes)


if __name__ == "__main__":
    changes.run(main)
