"""Renames random declarations in a repository that Fuse loads exactly, and has `dotnet build` judge the diffs.

The renames accumulate in two clones of the repository's HEAD: Fuse writes to one, and `git apply` to the other.
"""

import argparse
import json
import math
import random
import re
import subprocess
import sys
import tempfile
import time
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from tests.harness import Fuse, Json, add_bin_option, code_only, dotnet_environment, dotnet_root, private_fuse

SUFFIX = "Renamed"
DRAWS_PER_CASE = 1000

BRACKET_OR_END = re.compile(r"[()\[\]{};,]|(?<![=!<>])=(?!=)")
ATTRIBUTES = re.compile(r"^(?:\s*\[[^\]]*\])*\s*")
TYPE = re.compile(r"(?:\w+ )*?(class|struct|interface|enum|record(?: class| struct)?) (\w+)")
MODIFIERS = re.compile(
    r"^(?:(?:public|private|protected|internal|static|readonly|const|virtual|override|abstract|sealed|async"
    r"|partial|new|extern|unsafe|volatile|required) )*"
)
# Needing a type and a space before the name leaves out constructors and explicit interface implementations.
MEMBER = re.compile(r"(?:\(.*?\)|[\w.]+(?:<.*?>)?)(?:\?|\[,*\])* (\w+)(?:<[\w, ]+>)?(?: ?\((.*)\)(?: where .*)?)?")


@dataclass(frozen=True)
class Declaration:
    kind: str
    file: str
    name: str
    parameters: str


@dataclass(frozen=True)
class Attempt:
    declaration: Declaration
    symbol: str
    seconds: float
    outcome: str
    detail: str = ""


def first_outside_brackets(code: str, start: int, wanted: str) -> int:
    depth = 0
    for found in BRACKET_OR_END.finditer(code, start):
        if depth == 0 and found[0] in wanted:
            return found.start()
        depth += (found[0] in "([{") - (found[0] in ")]}")
    return len(code)


def parameter_types(parameters: str) -> str:
    types = []
    depth = start = 0
    for at, letter in enumerate(parameters + ","):
        depth += (letter in "<([") - (letter in ">)]")
        if letter == "," and depth == 0:
            declared = ATTRIBUTES.sub("", parameters[start:at]).partition("=")[0].strip()
            types.append(re.sub(r"^(?:(?:this|params|scoped) )*", "", declared).rpartition(" ")[0])
            start = at + 1
    return f"({', '.join(types)})"


def declarations_in(file: str, code: str, scope: str = "", in_type: bool = False) -> Iterator[Declaration]:
    at = 0
    while (stop := first_outside_brackets(code, at, "{;=")) < len(code):
        head = " ".join(ATTRIBUTES.sub("", code[at:stop]).split())
        has_block = code[stop] == "{"
        end = first_outside_brackets(code, stop + 1, "}") if has_block else first_outside_brackets(code, stop, ";")
        at = end + 1
        if head.startswith("namespace "):
            inner = f"{scope}{head.split()[1]}."
            yield from declarations_in(file, code[stop + 1 : end] if has_block else code[at:], inner)
            if not has_block:
                return
        elif found := TYPE.match(head):
            yield Declaration("type", file, scope + found[2], "")
            if has_block and found[1] != "enum":
                yield from declarations_in(file, code[stop + 1 : end], f"{scope}{found[2]}.", in_type=True)
        elif in_type and " operator " not in head and (found := MEMBER.fullmatch(MODIFIERS.sub("", head))):
            if found[2] is not None:
                yield Declaration("method", file, scope + found[1], parameter_types(found[2]))
            else:
                kind = "property" if has_block or code.startswith("=>", stop) else "field"
                yield Declaration(kind, file, scope + found[1], "")


@cache
def outline(file: str, source: str) -> list[Declaration]:
    # What stands under #if may not be compiled, and then has no symbol to rename.
    unconditional = re.sub(r"^[ \t]*#if\b.*?^[ \t]*#endif\b", "", source, flags=re.DOTALL | re.MULTILINE)
    return list(declarations_in(file, code_only(unconditional)))


def git(root: Path, *arguments: str) -> str:
    settings = ["-c", "user.name=Fuse", "-c", "user.email=fuse@example.invalid", "-c", "commit.gpgsign=false"]
    return subprocess.check_output(["git", *settings, *arguments], cwd=root, encoding="utf-8").strip()


def tracked(root: Path, *patterns: str) -> list[str]:
    return [file for file in git(root, "ls-files", "-z", "--", *patterns).split("\0") if file]


def read(path: Path) -> str:
    return path.read_text(encoding="utf-8-sig", errors="replace")


def clone(repository: Path, to: Path) -> Path:
    git(to.parent, "clone", "--quiet", str(repository.resolve()), str(to))
    (to / ".git" / "info").mkdir(exist_ok=True)
    (to / ".git" / "info" / "exclude").write_text("bin/\nobj/\n", encoding="utf-8")
    return to


def commit(root: Path) -> str:
    """Returns the hash of the committed tree."""
    git(root, "add", "--all")
    git(root, "commit", "--quiet", "--allow-empty", "--message", "Rename")
    return git(root, "rev-parse", "HEAD^{tree}")


def outermost_projects(root: Path) -> list[str]:
    """Building the projects that no other refers to builds them all."""
    projects = tracked(root, "*.csproj")
    referenced = {
        ((root / project).parent / target.replace("\\", "/")).resolve()
        for project in projects
        for target in re.findall(r'<ProjectReference\s+Include="([^"]+)"', read(root / project))
    }
    return [project for project in projects if (root / project).resolve() not in referenced]


def build_errors(root: Path, projects: Sequence[str]) -> str:
    for project in projects:
        command = [str(dotnet_root() / "dotnet"), "build", project, "--disable-build-servers", "-m:1", "-v:q"]
        done = subprocess.run(
            command, cwd=root, env=dotnet_environment(), capture_output=True, encoding="utf-8", check=False
        )
        if done.returncode != 0:
            errors = dict.fromkeys(line for line in done.stdout.splitlines() if ": error " in line)
            return "\n".join(list(errors)[:5]).replace(f"{root}/", "") or f"No build: {done.stdout}{done.stderr}"
    return ""


def pick(root: Path, rng: random.Random, earlier: Sequence[Attempt]) -> tuple[Declaration, list[str]]:
    """Gives a declaration and the arguments that single it out. Reads afresh, as earlier renames change names."""
    everything = [found for file in tracked(root, "*.cs") for found in outline(file, read(root / file))]
    tried = {attempt.declaration for attempt in earlier}
    for chosen in rng.choices(everything, k=DRAWS_PER_CASE) if everything else []:
        if chosen not in tried and not chosen.name.endswith(SUFFIX):
            namesakes = [other for other in everything if other.name == chosen.name]
            symbol = chosen.name + (chosen.parameters if len(namesakes) > 1 else "")
            elsewhere = any(other.file != chosen.file and other.parameters == chosen.parameters for other in namesakes)
            return chosen, [symbol, *(["--file", chosen.file] if elsewhere else [])]
    raise SystemExit("There are too few declarations. Lower --count.")


def rename(fuse: Fuse, judged: Path, declaration: Declaration, target: Sequence[str]) -> Attempt:
    """Leaves one more commit in each clone, an empty one unless the rename succeeded."""
    new_name = declaration.name.rpartition(".")[2] + SUFFIX
    started = time.perf_counter()
    done = fuse.run("--json", "refactor", "rename", *target, "--new-name", new_name)
    attempt = Attempt(declaration, target[0], time.perf_counter() - started, "succeeded")
    try:
        answer: Json = json.loads(done.stdout)
    except json.JSONDecodeError:
        answer = {}

    if answer.get("verdict") == "refused":
        attempt = replace(attempt, outcome="refused", detail=f"{answer.get('reason')} {answer.get('sites', [])[:1]}")
    elif answer.get("verdict") != "clean":
        attempt = replace(attempt, outcome="unanswered", detail=(done.stdout + done.stderr).strip())
    elif fault := apply_to_both(fuse, judged, answer, new_name):
        attempt = replace(attempt, outcome="bad edit", detail=fault)

    if commit(fuse.workspace) != commit(judged) and attempt.outcome == "succeeded":
        attempt = replace(attempt, outcome="bad edit", detail="fusectl apply and git apply gave different files")
    if attempt.outcome != "succeeded":
        for root in (fuse.workspace, judged):
            git(root, "reset", "--quiet", "--hard", "HEAD~1")
            commit(root)
    return attempt


def apply_to_both(fuse: Fuse, judged: Path, answer: Json, new_name: str) -> str:
    # A diff that renames nothing would build, too.
    if not re.search(rf"^\+.*\b{new_name}\b", answer["diff"], re.MULTILINE):
        return f"the diff adds no {new_name}"
    patch = answer["diff"].encode()
    patched = subprocess.run(["git", "apply"], input=patch, cwd=judged, capture_output=True, check=False)
    if patched.returncode != 0:
        return f"git apply: {patched.stderr.decode(errors='replace').strip()}"
    written = fuse.run("apply", "--write", "--edit-id", answer["editId"])
    return f"fusectl apply: {written.stdout}{written.stderr}".strip() if written.returncode != 0 else ""


def first_broken(judged: Path, projects: Sequence[str], size: int) -> tuple[int, str] | None:
    """Finds the first of the last `size` commits that does not build, and its errors."""
    commits = git(judged, "rev-list", "--reverse", f"--max-count={size}", "HEAD").split()

    @cache
    def errors_at(index: int) -> str:
        git(judged, "reset", "--quiet", "--hard", commits[index])
        return build_errors(judged, projects)

    if not errors_at(size - 1):
        return None
    index = bisect_left(range(size - 1), True, key=lambda index: bool(errors_at(index)))
    errors = errors_at(index)
    git(judged, "reset", "--quiet", "--hard", commits[-1])
    return index, errors


def measure(fuse: Fuse, judged: Path, projects: Sequence[str], options: argparse.Namespace) -> list[Attempt]:
    settled: list[Attempt] = []
    while len(settled) < options.count:
        batch: list[Attempt] = []
        for number in range(len(settled), min(len(settled) + options.build_every, options.count)):
            chosen, target = pick(fuse.workspace, random.Random(f"{options.seed}:{number}"), settled + batch)
            attempt = rename(fuse, judged, chosen, target)
            print(f"{number + 1:3} {attempt.seconds:5.1f} s {attempt.outcome:10} {attempt.symbol}", file=sys.stderr)
            batch.append(attempt)
        changed = any(attempt.outcome == "succeeded" for attempt in batch)
        if changed and (broken := first_broken(judged, projects, len(batch))):
            # The renames after the culprit were made in a broken tree: undo them with it, and ask again.
            index, errors = broken
            for root in (fuse.workspace, judged):
                git(root, "reset", "--quiet", "--hard", f"HEAD~{len(batch) - index}")
            batch[index:] = [replace(batch[index], outcome="build failed", detail=errors)]
        settled += batch
    return settled


def report(attempts: Sequence[Attempt]) -> int:
    for attempt in attempts:
        if attempt.outcome != "succeeded":
            print(f"{attempt.outcome}: {attempt.symbol} ({attempt.declaration.file})\n  {attempt.detail}")
    outcomes = Counter(attempt.outcome for attempt in attempts)
    kinds = Counter(attempt.declaration.kind for attempt in attempts)
    faults = outcomes["build failed"], outcomes["bad edit"], outcomes["unanswered"]
    seconds = sorted(attempt.seconds for attempt in attempts)
    p50, p90 = (seconds[math.ceil(len(seconds) * share) - 1] for share in (0.5, 0.9))
    print(f"declarations: {', '.join(f'{kind} {count}' for kind, count in kinds.most_common())}")
    print(f"succeeded {outcomes['succeeded']} of {len(attempts)}, refused {outcomes['refused']}")
    print(f"build failures {faults[0]}, bad edits {faults[1]}, unanswered {faults[2]}")
    print(f"time p50 {p50:.2f} s, p90 {p90:.2f} s")
    return 1 if any(faults) or not outcomes["succeeded"] else 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    add_bin_option(parser)
    parser.add_argument("repository", type=Path)
    parser.add_argument("--count", type=int, default=50, help="how many renames (%(default)s)")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--build-every", type=int, default=10, metavar="N", help="renames per build (%(default)s)")
    parser.add_argument("--project", action="append", help="a project or solution to build (every project)")
    options = parser.parse_args()
    if options.count < 1 or options.build_every < 1:
        parser.error("--count and --build-every must be positive")

    with tempfile.TemporaryDirectory(prefix="renames-") as folder:
        workspace = clone(options.repository, Path(folder) / "workspace")
        judged = clone(options.repository, Path(folder) / "judged")
        projects = options.project or outermost_projects(judged)
        if not projects:
            raise SystemExit(f"There is no C# project in {options.repository}.")
        with private_fuse(options.bin, workspace) as fuse:
            if errors := build_errors(judged, projects):
                raise SystemExit(f"The unchanged repository does not build:\n{errors}")
            fuse.index()
            return report(measure(fuse, judged, projects, options))


if __name__ == "__main__":
    sys.exit(main())
