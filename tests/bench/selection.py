"""Breaks the clinic fixture in small ways, and measures whether the tests that Fuse selects notice.

The judge is `dotnet test` of the whole suite, on a copy that Fuse never sees.
"""

import argparse
import hashlib
import json
import os
import random
import re
import shutil
import signal
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from itertools import islice, zip_longest
from pathlib import Path
from xml.etree import ElementTree

from tests.harness import (
    REPOSITORY,
    Fuse,
    Json,
    add_bin_option,
    code_only,
    dotnet_environment,
    dotnet_root,
    private_fuse,
)

FIXTURE = REPOSITORY / "tests" / "fixtures" / "clinic"
TEST_PROJECTS = len(list(FIXTURE.glob("tests/*.Tests")))
JUDGE_SECONDS = 300

OPPOSITES = {"+": "-", "-": "+", "*": "/", "/": "*", "%": "/", "&&": "||", "||": "&&"}
OPPOSITES |= {"<": ">=", ">=": "<", ">": "<=", "<=": ">", "==": "!=", "!=": "=="}

# Each pattern's first group is the text to replace. Spaces tell operators from generics and signs.
PATTERNS: dict[str, tuple[str, Callable[[str], str]]] = {
    "operator": (r"(?<=[\w)]) (&&|\|\||[<>=!]=|[-+*/%<>]) ", lambda old: OPPOSITES[old]),
    "constant": (
        r"(?<![\w.])(\d+|true|false)(?![\w.])",
        lambda old: {"true": "false", "false": "true"}.get(old) or str(int(old) + 1),
    ),
    "condition": (r"(?:\bif \(|\breturn (?=.* \? ))(.+?)(?:\)$| \? )", lambda old: f"!({old})"),
    "return": (r"(?:\breturn|^ +(?:public|protected|private) [^=\n]*=>) (.+);$", lambda _old: "default!"),
}


@dataclass(frozen=True)
class Mutant:
    kind: str
    file: str
    line: int
    change: str
    content: str

    def __str__(self) -> str:
        return f"{self.file}:{self.line} {self.kind}: {self.change}"


@dataclass(frozen=True)
class Judgement:
    """Test methods by outcome. Both are empty if the build failed or the run broke off."""

    ran: frozenset[str] = frozenset()
    failed: frozenset[str] = frozenset()


def copy_fixture(to: Path) -> Path:
    return Path(shutil.copytree(FIXTURE, to, ignore=shutil.ignore_patterns("bin", "obj")))


def files_in(root: Path, pattern: str) -> list[Path]:
    found = (path for path in root.rglob(pattern) if path.is_file())
    return sorted(path for path in found if not {"bin", "obj"} & set(path.relative_to(root).parts))


def mutants_of(kind: str) -> Iterator[Mutant]:
    pattern, replace = PATTERNS[kind]
    for path in files_in(FIXTURE / "src", "*.cs"):
        source = path.read_text(encoding="utf-8")
        for found in re.finditer(pattern, code_only(source), re.MULTILINE):
            start, end = found.span(1)
            old = source[start:end]
            new = replace(old)
            file, line = path.relative_to(FIXTURE).as_posix(), source.count("\n", 0, start) + 1
            yield Mutant(kind, file, line, f"{old} -> {new}", source[:start] + new + source[end:])


def candidates(seed: int) -> list[Mutant]:
    """Takes the kinds in turn, so that the commonest does not crowd out the rest."""
    rng = random.Random(seed)
    kinds = [list(mutants_of(kind)) for kind in PATTERNS]
    for mutants in kinds:
        rng.shuffle(mutants)
    return [mutant for turn in zip_longest(*kinds) for mutant in turn if mutant]


@contextmanager
def applied(mutant: Mutant, root: Path) -> Iterator[None]:
    path = root / mutant.file
    original = path.read_bytes()
    path.write_text(mutant.content, encoding="utf-8")
    try:
        yield
    finally:
        path.write_bytes(original)


def method_name(name: str) -> str:
    return name.partition("(")[0].replace("+", ".")


def read_reports(folder: Path) -> Judgement:
    reports = [ElementTree.parse(path).findall(".//{*}UnitTestResult") for path in folder.glob("*.trx")]
    # An aborted run still writes a report, with no tests in it.
    if len(reports) != TEST_PROJECTS or not all(reports):
        return Judgement()
    results = [(method_name(row.attrib["testName"]), row.attrib["outcome"]) for report in reports for row in report]
    return Judgement(
        frozenset(name for name, outcome in results if outcome in ("Passed", "Failed")),
        frozenset(name for name, outcome in results if outcome == "Failed"),
    )


class Judge:
    def __init__(self, scratch: Path, cache: Path) -> None:
        self.root = copy_fixture(scratch / "judged")
        self.reports = scratch / "reports"
        self.cache = cache
        self.output = ""
        self.restored = False
        self.server: subprocess.Popen[bytes] | None = None
        self.pipe = f"fuse-selection-{os.getpid()}"
        cache.mkdir(parents=True, exist_ok=True)

    def close(self) -> None:
        if self.server:
            self.server.terminate()
            self.server.wait()

    def judge(self) -> Judgement:
        """Judges the copy as it stands."""
        digest = hashlib.sha256()
        for path in files_in(self.root, "*"):
            if path.suffix != ".md":
                digest.update(f"{path.relative_to(self.root).as_posix()}\0".encode() + path.read_bytes() + b"\0")
        entry = self.cache / f"{digest.hexdigest()}.json"
        if entry.is_file():
            stored = json.loads(entry.read_text(encoding="utf-8"))
            return Judgement(frozenset(stored["ran"]), frozenset(stored["failed"]))
        judgement = self.run_suite()
        # A run that broke off for any reason but a compiler error may go better next time.
        if judgement.ran or "error CS" in self.output:
            stored = {"ran": sorted(judgement.ran), "failed": sorted(judgement.failed)}
            entry.write_text(json.dumps(stored), encoding="utf-8")
        return judgement

    def run_suite(self) -> Judgement:
        dotnet = dotnet_root() / "dotnet"
        if not self.server:
            # A compiler server on a pipe of our own can be stopped without disturbing anyone else's builds.
            sdk = subprocess.check_output([dotnet, "--version"], cwd=self.root, env=dotnet_environment(), text=True)
            compiler = dotnet_root() / "sdk" / sdk.strip() / "Roslyn" / "bincore" / "VBCSCompiler.dll"
            self.server = subprocess.Popen([dotnet, compiler, f"-pipename:{self.pipe}"], env=dotnet_environment())
        shutil.rmtree(self.reports, ignore_errors=True)
        command = [str(dotnet), "test", "--logger", "trx", "--results-directory", str(self.reports)]
        command += ["-m:1", "-nodeReuse:false", "-p:RunAnalyzers=false", f"-p:SharedCompilationId={self.pipe}"]
        command += ["--no-restore"] if self.restored else []
        self.restored = True
        with subprocess.Popen(
            command,
            cwd=self.root,
            env=dotnet_environment(),
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            start_new_session=True,
        ) as run:
            try:
                self.output = run.communicate(timeout=JUDGE_SECONDS)[0]
            except subprocess.TimeoutExpired:
                self.output = f"The suite took over {JUDGE_SECONDS} s."
                return Judgement()
            finally:
                # A mutant that never ends would otherwise leave its test host spinning.
                if run.poll() is None:
                    os.killpg(run.pid, signal.SIGKILL)
        return read_reports(self.reports)


def noticed(judge: Judge, suite: frozenset[str], seed: int) -> Iterator[tuple[Mutant, frozenset[str]]]:
    """Yields the mutants that compile and fail a test, with the tests they fail."""
    for mutant in candidates(seed):
        with applied(mutant, judge.root):
            judgement = judge.judge()
        usable = judgement.ran == suite and judgement.failed
        print(f"{f'{len(judgement.failed)} failing' if usable else 'unusable':>10}  {mutant}", file=sys.stderr)
        if usable:
            yield mutant, judgement.failed


def ask(fuse: Fuse, *options: str) -> Json:
    """A failed call reads as an empty selection, so that it is counted and the run goes on."""
    done = fuse.run("--json", "test", "--changed-since", "HEAD", *options)
    try:
        answer: Json = json.loads(done.stdout)
    except json.JSONDecodeError:
        answer = {}
    if "selected" not in answer:
        print(f"fusectl test failed: {done.stdout}{done.stderr}", file=sys.stderr)
    return answer


def commit_all(root: Path) -> None:
    git = ["git", "-c", "user.name=Fuse", "-c", "user.email=fuse@example.invalid", "-c", "commit.gpgsign=false"]
    for arguments in (["init", "--quiet"], ["add", "--all"], ["commit", "--quiet", "--message", "Add the fixture"]):
        subprocess.run([*git, *arguments], cwd=root, check=True)


def measure(fuse: Fuse, cases: Sequence[tuple[Mutant, frozenset[str]]], suite: frozenset[str], runs: int) -> bool:
    caught = red = 0
    shares = []
    for number, (mutant, failed) in enumerate(cases):
        with applied(mutant, fuse.workspace):
            selected = {test["name"] for test in ask(fuse, "--select-only").get("selected", [])}
            shares.append(len(selected & suite) / len(suite))
            if selected & failed:
                caught += 1
            else:
                print(f"MISSED {mutant}\n  selected {len(selected)}, but none of {', '.join(sorted(failed))}")
            if number < runs:
                answer = ask(fuse)
                outcomes = {result["outcome"] for result in answer.get("results", [])}
                if answer.get("verdict") == "failed" and "failed" in outcomes:
                    red += 1
                else:
                    print(f"NOT FAILED {mutant}\n  {json.dumps(answer)}")
    print(f"caught {caught} of {len(cases)}")
    print(f"mean selected share {statistics.mean(shares):.1%} of {len(suite)} test methods")
    if runs:
        print(f"real runs that failed, as they should: {red} of {runs}")
    return caught == len(cases) and red == runs


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    add_bin_option(parser)
    parser.add_argument("--count", type=int, default=30, help="how many mutants (%(default)s)")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--cache", type=Path, help="a folder that keeps judgements between runs")
    parser.add_argument("--run", type=int, default=0, metavar="N", help="also run the first N mutants' selections")
    parser.add_argument("--judge-only", action="store_true", help="judge the mutants without asking Fuse")
    options = parser.parse_args()
    if options.count < 1 or options.run < 0:
        parser.error("--count must be positive, and --run not negative")

    with tempfile.TemporaryDirectory(prefix="selection-") as folder:
        scratch = Path(folder)
        with closing(Judge(scratch, options.cache or scratch / "cache")) as judge:
            baseline = judge.judge()
            if baseline.failed or not baseline.ran:
                raise SystemExit(f"The unchanged fixture does not pass: {sorted(baseline.failed)}\n{judge.output}")
            cases = list(islice(noticed(judge, baseline.ran, options.seed), options.count))
        if len(cases) < options.count:
            raise SystemExit(f"The suite notices only {len(cases)} mutants. Lower --count.")
        floor = statistics.mean(len(failed) for _, failed in cases) / len(baseline.ran)
        print(f"{len(cases)} mutants, failing on average {floor:.1%} of {len(baseline.ran)} test methods")
        if options.judge_only:
            return 0

        workspace = copy_fixture(scratch / "clinic")
        commit_all(workspace)
        with private_fuse(options.bin, workspace) as fuse:
            fuse.index()
            return 0 if measure(fuse, cases, baseline.ran, min(options.run, len(cases))) else 1


if __name__ == "__main__":
    sys.exit(main())
