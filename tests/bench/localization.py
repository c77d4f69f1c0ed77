"""Measure `fusectl localize`: given a real change's title and the tree before it, does it find the changed files?"""

import argparse
import json
import statistics
import sys
import time
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import TextIO

from tests.harness import Json

from . import changes
from .changes import Bench, Change, NoCodeTitle, share

DUMPED_CANDIDATES = 200


@dataclass(frozen=True)
class Score:
    recall: float
    precision: float
    reciprocal_rank: float


@dataclass(frozen=True)
class Result:
    repo: str
    grade: str
    candidates: int
    tokens: int
    score: Score
    baseline: Score
    without: dict[str, Score]


@dataclass(frozen=True)
class NoCodeResult:
    kind: str
    declined: bool


def localize(bench: Bench, title: str, *options: str) -> Json:
    # Joined by `=`, a title that starts with a dash is not taken for an option.
    return bench.answer("localize", f"--task={title}", *options)


def score_of(answer: Json, change: Change) -> Score:
    """An empty answer scores zero throughout, so declining hard tasks cannot raise precision."""
    paths = [candidate["path"] for candidate in answer["candidates"]]
    ranks = [paths.index(path) + 1 for path in change.changed if path in paths]
    if not ranks:
        return Score(0, 0, 0)
    return Score(len(ranks) / len(change.changed), len(ranks) / len(paths), 1 / min(ranks))


def measure(bench: Bench, change: Change, dump: TextIO | None, *, ablate: bool) -> Result:
    bench.move(change.base)
    # A first answer does not wait for the history.
    while not (answer := localize(bench, change.title))["hasHistory"]:
        time.sleep(0.05)
    if dump:
        explained = localize(bench, change.title, "--explain", "--max-candidates", str(DUMPED_CANDIDATES))
        ranking = [{"path": each["path"], "signals": each["values"]} for each in explained["candidates"]]
        case = {"repo": change.repo, "head": change.head, "right": change.changed, "ranking": ranking}
        print(json.dumps(case), file=dump, flush=True)

    def without(signal: str) -> Score:
        return score_of(localize(bench, change.title, "--without", signal), change)

    return Result(
        repo=change.repo,
        grade=answer["grade"],
        candidates=len(answer["candidates"]),
        tokens=bench.count_tokens(bench.text("localize", f"--task={change.title}")),
        score=score_of(answer, change),
        baseline=without("all"),
        without={signal: without(signal) for signal in answer["signals"]} if ablate else {},
    )


def measure_no_code(bench: Bench, title: NoCodeTitle) -> NoCodeResult:
    bench.move(title.base)
    return NoCodeResult(title.kind, declined=not localize(bench, title.title)["candidates"])


def columns(scores: Sequence[Score]) -> str:
    recall = statistics.fmean(score.recall for score in scores)
    precision = statistics.fmean(score.precision for score in scores)
    return f"{recall:>8.1%}{precision:>11.1%}{statistics.fmean(score.reciprocal_rank for score in scores):>8.3f}"


def report_ranking(results: Sequence[Result]) -> None:
    rows = {"localize": [r.score for r in results], "plain BM25": [r.baseline for r in results]}
    for signal in dict.fromkeys(signal for r in results for signal in r.without):
        # Where an answer did not use a signal, leaving it out changes nothing.
        rows[f"without {signal}"] = [r.without.get(signal, r.score) for r in results]
    print(f"{f'{len(results)} changes':<36}{'recall':>8}{'precision':>11}{'MRR':>8}")
    for label, scores in rows.items():
        print(f"{label:<36}{columns(scores)}")


def report_grades(results: Sequence[Result], no_code: Sequence[NoCodeResult]) -> None:
    confident = [r for r in results if r.grade == "confident"]
    rows = {
        "Graded confident": share([r.grade == "confident" for r in results]),
        "  and the first file is a changed one": share([r.score.reciprocal_rank == 1 for r in confident]),
        "Real tasks with no candidates": share([r.candidates == 0 for r in results]),
        "No-code titles with no candidates": share([r.declined for r in no_code]),
    }
    for kind in sorted({r.kind for r in no_code}):
        rows[f"  {kind}"] = share([r.declined for r in no_code if r.kind == kind])
    rows["Median tokens of the text answer"] = f"{statistics.median(r.tokens for r in results):,.0f}"
    print()
    for label, value in rows.items():
        print(f"{label:<40}{value}")


def report_repositories(results: Sequence[Result]) -> None:
    print(f"\n{'':<36}{'changes':>8}{'recall':>8}{'precision':>11}{'MRR':>8}{'BM25 recall':>13}")
    for repo in sorted({r.repo for r in results}, key=str.lower):
        group = [r for r in results if r.repo == repo]
        baseline = statistics.fmean(r.baseline.recall for r in group)
        print(f"{repo:<36}{len(group):>8}{columns([r.score for r in group])}{baseline:>13.1%}")


def select_no_code(arguments: argparse.Namespace, repositories: changes.Repositories) -> dict[str, list[NoCodeTitle]]:
    groups: dict[str, list[NoCodeTitle]] = {}
    for title in changes.read_no_code_titles(arguments.no_code) if arguments.no_code else []:
        if not arguments.only or title.repo in arguments.only:
            repositories.source(title.repo)
            groups.setdefault(title.repo, []).append(title)
    return {repo: group[: arguments.limit] for repo, group in groups.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    changes.add_arguments(parser)
    parser.add_argument("--no-code", type=Path, metavar="LIST", help="titles that should get no candidates")
    parser.add_argument("--no-ablation", action="store_true", help="skip the rows that leave one signal out")
    parser.add_argument("--per-repository", action="store_true", help="add a row for each repository")
    parser.add_argument("--dump", type=Path, metavar="FILE", help="write each change and its explained answer")
    arguments = parser.parse_args()
    repositories = changes.Repositories(arguments.repositories)
    tasks = changes.select(arguments, repositories)
    titles = select_no_code(arguments, repositories)
    results: list[Result] = []
    no_code: list[NoCodeResult] = []
    with arguments.dump.open("w", encoding="utf-8") if arguments.dump else nullcontext() as dump:
        for repo in dict.fromkeys([*tasks, *titles]):
            with changes.open_bench(repo, repositories, arguments) as bench:
                for change in tasks.get(repo, []):
                    print(f"{repo} {change.head[:10]} {change.title}", file=sys.stderr)
                    results.append(measure(bench, change, dump, ablate=not arguments.no_ablation))
                for title in titles.get(repo, []):
                    print(f"{repo} ({title.kind}) {title.title}", file=sys.stderr)
                    no_code.append(measure_no_code(bench, title))
    report_ranking(results)
    report_grades(results, no_code)
    if arguments.per_repository:
        report_repositories(results)


if __name__ == "__main__":
    changes.run(main)
