"""Judges whole changes with `fusectl check` and with a warm incremental `dotnet build`, and times both.

Give it clean, restored repositories with one solution at the root. They are only read: the builds run in a copy.
Half of the changes are the latest commits that can be reverted onto the head, and the rest are seeded.
"""

import argparse
import itertools
import os
import random
import re
import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from tests.harness import Fuse, Json, add_bin_option, dotnet_environment, dotnet_root, private_fuse

from .whole_edits import KINDS, NotApplicableError, Tree, edit_csharp

# The build itself cannot run, since the change asks for a package that no feed has.
ABSENT_PACKAGE = re.compile(r"error (NU110[0-3]|MSB4236)")


@dataclass(frozen=True)
class Result:
    name: str
    builds: bool
    verdict: str
    grade: str
    check_seconds: float
    build_seconds: float

    @property
    def is_wrong(self) -> bool:
        return self.verdict == ("errors" if self.builds else "clean")

    @property
    def cost(self) -> float:
        return self.check_seconds / self.build_seconds


def git(root: Path, *arguments: str) -> subprocess.CompletedProcess[bytes]:
    return subprocess.run(["git", *arguments], cwd=root, capture_output=True, check=False)


def build(solution: Path) -> subprocess.CompletedProcess[str]:
    command: list[str | Path] = [dotnet_root() / "dotnet", "build", solution.name, "-v:quiet"]
    environment = dotnet_environment()
    return subprocess.run(command, cwd=solution.parent, env=environment, capture_output=True, text=True, check=False)


def stamps(root: Path) -> dict[Path, tuple[int, int]]:
    found = {}
    for folder, _, names in os.walk(root):
        for path in (Path(folder, name) for name in names):
            status = path.lstat()
            found[path.relative_to(root)] = (status.st_size, status.st_mtime_ns)
    return found


def roll_back(root: Path, saved: Path) -> None:
    """Brings back the built state with its time stamps, so that no build pays for the change before it."""
    now, then = stamps(root), stamps(saved)
    for path in now.keys() - then.keys():
        (root / path).unlink()
    for path in (path for path, stamp in then.items() if now.get(path) != stamp):
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).unlink(missing_ok=True)
        shutil.copy2(saved / path, root / path)


def edits_in(root: Path) -> list[Json]:
    """What differs from the head; nothing if a binary file does, since edits are text."""
    listed = git(root, "status", "--porcelain", "-z", "--no-renames", "--untracked-files=all").stdout.decode()
    names = [entry[3:] for entry in listed.split("\0") if entry]
    try:
        return [
            {"file": name, "content": (root / name).read_bytes().decode()}
            if (root / name).exists()
            else {"file": name, "delete": True}
            for name in names
        ]
    except UnicodeDecodeError:
        return []


def reverted_commits(tree: Tree) -> Iterator[str]:
    """Those that change C#. Each is left in the tree while its name is given."""
    for commit in git(tree.root, "log", "--no-merges", "--format=%h", "--", "*.cs").stdout.decode().split():
        if git(tree.root, "revert", "--no-commit", commit).returncode == 0:
            yield f"revert {commit}"
        else:
            git(tree.root, "reset", "--hard")


def seeded_changes(tree: Tree, saved: Path) -> Iterator[str]:
    for kind, change in itertools.cycle(KINDS.items()):
        try:
            project = change(tree)
            edit_csharp(tree, project)
        except NotApplicableError:
            roll_back(tree.root, saved)
        else:
            yield f"{kind} in {project.stem}"


def judge(name: str, tree: Tree, fuse: Fuse) -> Result | None:
    edits = edits_in(tree.root)
    if not edits:
        return None
    began = time.perf_counter()
    answer = fuse.check(edits)
    checked = time.perf_counter()
    built = build(tree.solution)
    ended = time.perf_counter()
    if ABSENT_PACKAGE.search(built.stdout):
        print(f"{name}: left out, since a package is absent", flush=True)
        return None
    result = Result(name, built.returncode == 0, answer["verdict"], answer["grade"], checked - began, ended - checked)
    times = f"{result.check_seconds:.2f} s against {result.build_seconds:.1f} s"
    print(f"{name}, {len(edits)} files: {result.verdict} ({result.grade}), {times}", flush=True)
    if result.is_wrong or result.verdict == "unknown":
        errors = [line for line in built.stdout.splitlines() if " error " in line]
        print(f"  NOT THE BUILD'S: {errors[:2]} {answer['diagnostics'][:2]} {answer['missing']}", flush=True)
    return result


def measure(repository: Path, count: int, seed: int, binaries: Path) -> list[Result]:
    results: list[Result] = []
    with (
        tempfile.TemporaryDirectory(prefix=".judge-", dir=repository.parent) as scratch,
        private_fuse(binaries, repository) as fuse,
    ):
        root, saved = Path(scratch, repository.name), Path(scratch, "saved")
        git(repository, "clone", str(repository), str(root)).check_returncode()
        git(root, "remote", "set-url", "origin", git(repository, "remote", "get-url", "origin").stdout.decode().strip())
        tree = Tree(root, next(root.glob("*.slnx"), None) or next(root.glob("*.sln")), random.Random(seed))
        build(tree.solution).check_returncode()
        git(root, "reset", "--hard")
        build(tree.solution).check_returncode()
        shutil.copytree(root, saved, symlinks=True)
        # Both start warm: the build has its servers and outputs, and Fuse has compiled the files on disk.
        fuse.index()
        fuse.run("gate")
        for changes, goal in ((reverted_commits(tree), count // 2), (seeded_changes(tree, saved), count)):
            while len(results) < goal and (name := next(changes, None)):
                results += filter(None, [judge(name, tree, fuse)])
                roll_back(root, saved)
    return results


def summary(name: str, results: list[Result]) -> str:
    def count(condition: Iterator[bool]) -> int:
        return sum(condition)

    costs = [result.cost for result in results]
    return (
        f"{name}: {len(results)} changes ({count(each.name.startswith('revert') for each in results)} commits, "
        f"{count(not each.builds for each in results)} break the build), "
        f"{count(each.is_wrong for each in results)} wrong, "
        f"{count(each.verdict == 'unknown' for each in results)} unknown, "
        f"{count(each.grade == 'oracle' for each in results)} oracle; "
        f"median check {statistics.median(each.check_seconds for each in results):.2f} s, "
        f"build {statistics.median(each.build_seconds for each in results):.1f} s, "
        f"{1 / statistics.median(costs):.1f} times sooner; dearest {max(costs):.2f} builds"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repositories", type=Path, nargs="+")
    parser.add_argument("--count", type=int, default=200, help="changes in all (%(default)s)")
    parser.add_argument("--seed", type=int, default=1)
    add_bin_option(parser)
    options = parser.parse_args()
    measured = {}
    for position, repository in enumerate(options.repositories):
        share = len(range(position, options.count, len(options.repositories)))
        measured[repository.name] = measure(repository.resolve(), share, options.seed, options.bin)
    everything = [result for results in measured.values() for result in results]
    for name, results in [*measured.items(), ("all", everything)]:
        print(summary(name, results))
    raise SystemExit(any(result.is_wrong or result.verdict == "unknown" for result in everything))


if __name__ == "__main__":
    main()
