"""Times `fusectl check` beside an incremental `dotnet build` of the same edits, on a copy of an exact project."""

import argparse
import random
import re
import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from tests.harness import Fuse, add_bin_option, code_only, dotnet_environment, dotnet_root, private_fuse

METHOD = re.compile(
    r"^\s*(?:public|internal|private)\s[\w\s<>,.?\[\]]*?\s(?P<name>\w+)\((?P<parameters>[^()]*)\)\s*\{", re.MULTILINE
)

Edit = tuple[Path, str]


def edits_of(project: Path, kind: str, count: int, seed: int) -> Iterator[Edit]:
    """Body edits add a statement. Declaration edits rename a method, or give it a parameter. Half of each break."""
    files = sorted(path for path in project.parent.rglob("*.cs") if not {"bin", "obj"} & set(path.parts))
    texts = {path: path.read_text(encoding="utf-8-sig", errors="replace") for path in files}
    methods = [(path, found) for path, text in texts.items() for found in METHOD.finditer(code_only(text))]
    for number, (path, found) in enumerate(random.Random(seed).sample(methods, count)):
        if kind == "body":
            at, insertion = found.end(), f" System.GC.{'KeepAlive' if number % 2 else 'KeepAliv'}({number});"
        elif number % 2:
            at, insertion = found.end("parameters"), f"{', ' if found['parameters'] else ''}int added = 0"
        else:
            at, insertion = found.end("name"), "Renamed"
        yield path, texts[path][:at] + insertion + texts[path][at:]


def milliseconds(action: Callable[[], object]) -> float:
    began = time.perf_counter()
    action()
    return (time.perf_counter() - began) * 1000


def check(fuse: Fuse, edit: Edit, analyzers: bool) -> None:
    options = [] if analyzers else ["--no-analyzers"]
    done = fuse.run("check", "--file", str(edit[0]), "--content-file", "-", *options, stdin=edit[1])
    if "(oracle)" not in done.stdout.partition("\n")[0]:
        raise SystemExit(f"The project is not exact: {done.stdout}{done.stderr}")


def dotnet(*arguments: str | Path) -> None:
    subprocess.run([dotnet_root() / "dotnet", *arguments], env=dotnet_environment(), capture_output=True, check=False)


def build_time(project: Path, edit: Edit) -> float:
    """With the compiler server and MSBuild's nodes warm, no restore and no analyzers: the quickest that a build gets."""
    original = edit[0].read_bytes()
    edit[0].write_text(edit[1], encoding="utf-8")
    spent = milliseconds(partial(dotnet, "build", project, "--no-restore", "-p:RunAnalyzers=false"))
    edit[0].write_bytes(original)
    return spent


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repository", type=Path)
    parser.add_argument("project", type=Path, help="relative to the repository")
    parser.add_argument("--count", type=int, default=60)
    parser.add_argument("--builds", type=int, default=5)
    add_bin_option(parser)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        checked, built = (Path(shutil.copytree(options.repository, Path(scratch) / name)) for name in ("a", "b"))
        with private_fuse(options.bin, checked) as fuse:
            print(f"index: {milliseconds(fuse.index):.0f} ms")
            first = list(edits_of(checked / options.project, "body", 2, 0))[1]
            print(f"first check after index, analyzers on: {milliseconds(partial(check, fuse, first, True)):.0f} ms")
            dotnet("build", built / options.project, "-p:RunAnalyzers=false")
            try:
                for kind in ("body", "declaration"):
                    sample = list(edits_of(built / options.project, kind, options.builds * 2, 1))[1::2]
                    build = statistics.median(build_time(built / options.project, edit) for edit in sample)
                    print(f"{kind} edit, dotnet build: p50 {build:.0f} ms")
                    for analyzers in (False, True):
                        edits = edits_of(checked / options.project, kind, options.count, 1 + analyzers)
                        times = [milliseconds(partial(check, fuse, edit, analyzers)) for edit in edits]
                        middle, high = statistics.median(times), statistics.quantiles(times, n=10)[-1]
                        state = "on" if analyzers else "off"
                        print(
                            f"  analyzers {state}: p50 {middle:.0f} ms, p90 {high:.0f} ms; {build / middle:.0f} times"
                        )
            finally:
                dotnet("build-server", "shutdown")


if __name__ == "__main__":
    main()
