"""Fits the weights of a ranking to the dump of review.py or localization.py, and validates them on other repositories."""

import argparse
import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Flags = NDArray[np.bool_]

SHOWN = 10
RANKED = 80
FOLDS = 5
RIDGE = 0.001
STEPS = 120
FIRST_STEP = 0.15
RANK_OFFSET = 5
"""The loss is the logarithm of this plus a right file's rank, so the first few places matter most."""


@dataclass(frozen=True)
class Cases:
    signals: Floats
    """By case, ranked file and signal."""
    is_right: Flags
    is_wrong: Flags
    wanted: Floats
    """How many files are right, with those that were not ranked at all."""
    fold: NDArray[np.int64]

    def where(self, chosen: Flags) -> "Cases":
        return Cases(
            self.signals[chosen], self.is_right[chosen], self.is_wrong[chosen], self.wanted[chosen], self.fold[chosen]
        )


def read(path: Path) -> tuple[list[str], Cases]:
    rows = [json.loads(line) for line in path.read_text().splitlines()]
    names = list(next(row["ranking"][0]["signals"] for row in rows if row["ranking"]))
    signals = np.zeros((len(rows), RANKED, len(names)), np.float32)
    is_right, is_wrong = np.zeros((2, len(rows), RANKED), np.bool_)
    for case, row in enumerate(rows):
        for rank, file in enumerate(row["ranking"][:RANKED]):
            signals[case, rank] = [file["signals"][name] for name in names]
            (is_right if file["path"] in row["right"] else is_wrong)[case, rank] = True
    repos = sorted({row["repo"] for row in rows})
    wanted = np.array([len(row["right"]) for row in rows], np.float32)
    return names, Cases(signals, is_right, is_wrong, wanted, np.array([repos.index(r["repo"]) % FOLDS for r in rows]))


def fit(cases: Cases, start: Floats, free: Flags) -> Floats:
    """Adam, on a smooth count of the wrong files that outrank each right one."""
    case, rank = np.nonzero(cases.is_right)
    right, share = cases.signals[case, rank], 1 / cases.wanted[case] / (1 / cases.wanted[case]).sum()
    flat = cases.signals.reshape(-1, len(start))
    weights, mean, square = start.copy(), np.zeros_like(start), np.zeros_like(start)
    for step in range(1, STEPS + 1):
        wrong = np.where(cases.is_wrong, (flat @ weights).reshape(-1, RANKED), -50)
        outranks = 1 / (1 + np.exp(np.clip((right @ weights)[:, None] - wrong[case], -30, 30)))
        pull = outranks * (1 - outranks) * (share / (RANK_OFFSET + outranks.sum(axis=1)))[:, None]
        by_file = np.zeros_like(wrong)
        np.add.at(by_file, case, pull)
        gradient = by_file.reshape(-1) @ flat - pull.sum(axis=1) @ right + RIDGE * weights
        mean, square = 0.8 * mean + 0.2 * gradient, 0.99 * square + 0.01 * gradient**2
        size = FIRST_STEP * (1 - step / STEPS / 1.2)
        weights -= free * size * mean / (np.sqrt(square / (1 - 0.99**step)) + 1e-8)
    return weights


def recalls(cases: Cases, weights: Floats) -> list[float]:
    scores = np.where(cases.is_right | cases.is_wrong, cases.signals @ weights, -np.inf)
    shown = np.take_along_axis(cases.is_right, np.argsort(-scores, axis=1)[:, :SHOWN], axis=1)
    return [float(recall) for recall in shown.sum(axis=1) / cases.wanted]


def validated_recall(cases: Cases, start: Floats, free: Flags) -> float:
    folds = [cases.fold == fold for fold in np.unique(cases.fold)]
    found = [recall for own in folds for recall in recalls(cases.where(own), fit(cases.where(~own), start, free))]
    return sum(found) / len(found)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dump", type=Path)
    parser.add_argument("--fixed", nargs="*", default=[], metavar="NAME=WEIGHT", help="weights that are not fitted")
    parser.add_argument("--ablate", action="store_true", help="also leave out each signal in turn")
    options = parser.parse_args()
    names, cases = read(options.dump)
    fixed = {name: float(weight) for name, weight in (pair.split("=") for pair in options.fixed)}
    start = np.array([fixed.get(name, 0) for name in names], np.float32)
    free = np.array([name not in fixed for name in names])
    print(f"recall in the first {SHOWN}, on repositories left out: {validated_recall(cases, start, free):.1%}")
    for position, (name, weight) in enumerate(zip(names, fit(cases, start, free), strict=True)):
        others = free & (np.arange(len(names)) != position)
        without = f"  {validated_recall(cases, start, others):.1%} without" if options.ablate and free[position] else ""
        print(f"{name:<20}{weight:6.1f}{without}")


if __name__ == "__main__":
    main()
