#!/usr/bin/env python3
"""Times warm context, localize and review through one MCP connection, on a clone of a repository."""

import argparse
import statistics
import tempfile
from collections.abc import Iterable
from pathlib import Path

from harness import add_bin_option, private_fuse
from shim import Reply, Shim, connect
from specimen import Specimen

CHANGED_FILES = 10


def report(label: str, replies: Iterable[Reply]) -> None:
    times = [reply.milliseconds for reply in replies]
    print(f"{label:<44}p50 {statistics.median(times):6.1f} ms   p90 {statistics.quantiles(times, n=10)[-1]:6.1f} ms")


def measure(shim: Shim, specimen: Specimen, count: int) -> None:
    seeds, titles = specimen.class_names(count), specimen.titles(count)
    for state in ("first asked", "asked again"):
        report(f"context of a class, {state}", (shim.call("fuse_context", seeds=[seed]) for seed in seeds))
        report(f"localize of a commit's title, {state}", (shim.call("fuse_find", query=t, kind="task") for t in titles))
    fresh, again = [], []
    for _ in range(count // 4):
        specimen.restore()
        for path in specimen.chance.sample(specimen.classes, CHANGED_FILES):
            specimen.edit_body(path)
        shim.call("fuse_workspace", action="index")
        fresh.append(shim.call("fuse_review"))
        again.append(shim.call("fuse_review"))
    report(f"review of {CHANGED_FILES} files, first asked", fresh)
    report(f"review of {CHANGED_FILES} files, asked again", again)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repository", type=Path)
    parser.add_argument("--count", type=int, default=60)
    add_bin_option(parser)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        specimen = Specimen(options.repository, Path(scratch) / "clone")
        with private_fuse(options.bin, specimen.root) as fuse:
            fuse.index()
            with connect(fuse) as shim:
                measure(shim, specimen, options.count)


if __name__ == "__main__":
    main()
