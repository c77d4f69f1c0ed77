"""Times warm context, localize and review through one MCP connection, on a clone of a repository."""

import argparse
import re
import statistics
import tempfile
import time
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from tests.harness import Fuse, add_bin_option, private_fuse

from .shim import Reply, Shim, connect
from .specimen import Specimen

CHANGED_FILES = 10
COLD_STARTS = 5


def report(fuse: Fuse, label: str, replies: Iterable[Reply], every: int = 1, last: int = 1) -> None:
    """The replies are of the latest requests: of each group of `every`, the `last`th from its end."""
    times = [reply.milliseconds for reply in replies]
    logged = re.findall(r"answered in (\d+) µs", fuse.run("daemon", "logs").stdout)
    inside = [int(each) / 1000 for each in logged[::-1][last - 1 :: every][: len(times)]]
    print(
        f"{label:<44}p50 {statistics.median(times):6.1f} ms   p90 {statistics.quantiles(times, n=10)[-1]:6.1f} ms"
        f"   in the daemon, p50 {statistics.median(inside):6.1f} ms"
    )


def first_answers(binaries: Path, specimen: Specimen) -> None:
    """Beside a clone of the same files that has one commit, in turns."""
    shallow = specimen.root.with_name("shallow")
    specimen.git("clone", "--quiet", "--depth", "1", specimen.root.as_uri(), str(shallow))
    times: dict[Path, list[float]] = {specimen.root: [], shallow: []}
    for title in specimen.titles(COLD_STARTS):
        for root, taken in times.items():
            with private_fuse(binaries, root) as plain:
                fuse = replace(plain, environment={**plain.environment, "FUSE_COMPILER": "off"})
                began = time.perf_counter()
                fuse.run("localize", f"--task={title}")
                taken.append(time.perf_counter() - began)
    whole, none = map(statistics.median, times.values())
    print(f"a cold daemon's first localize: {whole:.2f} s with the history, {none:.2f} s with none")


def measure(fuse: Fuse, shim: Shim, specimen: Specimen, count: int) -> None:
    seeds, titles = specimen.class_names(count), specimen.titles(count)
    for state in ("first asked", "asked again"):
        report(fuse, f"context of a class, {state}", (shim.call("fuse_context", seeds=[seed]) for seed in seeds))
        ranked = (shim.call("fuse_find", query=title, kind="task") for title in titles)
        report(fuse, f"localize of a commit's title, {state}", ranked)
    fresh, again = [], []
    for _ in range(count // 4):
        specimen.restore()
        for path in specimen.chance.sample(specimen.classes, CHANGED_FILES):
            specimen.edit_body(path)
        shim.call("fuse_workspace", action="index")
        fresh.append(shim.call("fuse_review"))
        again.append(shim.call("fuse_review"))
    report(fuse, f"review of {CHANGED_FILES} files, first asked", fresh, every=3, last=2)
    report(fuse, f"review of {CHANGED_FILES} files, asked again", again, every=3)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repository", type=Path)
    parser.add_argument("--count", type=int, default=60)
    add_bin_option(parser)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        specimen = Specimen(options.repository, Path(scratch) / "clone")
        first_answers(options.bin, specimen)
        with private_fuse(options.bin, specimen.root) as plain:
            fuse = replace(plain, environment={**plain.environment, "FUSE_DEBUG": "1"})
            fuse.index()
            with connect(fuse) as shim:
                measure(fuse, shim, specimen, options.count)


if __name__ == "__main__":
    main()
