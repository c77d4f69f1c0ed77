"""Real changes from git history: list them, mine them, and lay one out in a scratch work tree.

Run as a program, it prints mined changes as JSON lines, in the format that the benchmarks read.
"""

import argparse
import itertools
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from tests import harness

ABSTAINED = 3
MAX_CHANGED_FILES = 10
MIN_TITLE_WORDS = 3
# Some repositories have no commit of a no-code kind, and reading a whole history to learn that takes minutes.
NO_CODE_HORIZON = 1500

PULL_REQUEST_MERGE = re.compile(r"Merge pull request #\d+")
PULL_REQUEST_NUMBER = re.compile(r"\(#\d+\)$")
BRANCH_MERGE = re.compile(r"Merge (remote-tracking )?branch ")
TITLE_TAGS = re.compile(r"\[[^\]]*\]|\b[A-Z]+-\d+|#\d+|^\w+(\([^)]*\))?:")
# These say nothing about where to look, except a revert, which quotes the title of an earlier commit.
CHORE = re.compile(
    r"^\W*(merge|revert|bump|release|wip|v?\d+\.\d+)\b|\b(typos?|clean ?up|fixup|code review|(pr|review) feedback)\b",
    re.IGNORECASE,
)
CI_FILE = re.compile(
    r"\.github/(workflows|actions)/.*|\.(circleci|azure-pipelines|azuredevops|ci)/.*"
    r"|(\.?appveyor|\.travis|\.gitlab-ci|azure-pipelines[^/]*)\.ya?ml",
    re.IGNORECASE,
)
MANIFEST = re.compile(r".*\.(csproj|props|targets)|(.*/)?(packages\.config|package\.json)")
LOCK_FILE = re.compile(r"(.*/)?(packages\.lock\.json|package-lock\.json|yarn\.lock)")
DEPENDENCY_LINE = re.compile(r'PackageReference|<PackageVersion\s|<package\s|^\s*"(?!version")[^"]+": "[~^]?\d')
VERSION = re.compile(r"\d+(\.\d+)+(-[\w.]+)?")


class BenchmarkError(Exception):
    """The run cannot go on, for a reason that needs no stack trace."""


@dataclass(frozen=True)
class Change:
    """`changed` holds the C# files that existed at `base`. A rename counts as one changed and one added file."""

    repo: str
    base: str
    head: str
    title: str
    changed: tuple[str, ...]
    added: tuple[str, ...]


@dataclass(frozen=True)
class NoCodeTitle:
    """The title of a commit for which no C# file is the right answer."""

    repo: str
    base: str
    title: str
    kind: str


@dataclass(frozen=True)
class Commit:
    id: str
    parents: tuple[str, ...]
    subject: str
    body: str


def git(folder: Path, *arguments: str, stdin: str = "", variables: dict[str, str] | None = None) -> str:
    """Run git on the repository in `folder`, bare or not, and never on one above it."""
    # The user's settings would change diffs, and a partial clone must not reach for the network.
    environment = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    environment |= {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1", "GIT_NO_LAZY_FETCH": "1"}
    git_dir = ".git" if (folder / ".git").exists() else "."
    done = subprocess.run(
        ["git", "-C", str(folder), "--git-dir", git_dir, "--literal-pathspecs", *arguments],
        input=stdin.encode(errors="surrogateescape"),
        capture_output=True,
        env={**environment, **(variables or {})},
        check=False,
    )
    if done.returncode != 0:
        raise BenchmarkError(f"git {' '.join(arguments)} in {folder}: {done.stderr.decode(errors='replace').strip()}")
    return done.stdout.decode(errors="surrogateescape")


def differences(folder: Path, *trees: str) -> dict[str, str]:
    """Map each path that differs between two trees to git's status letter."""
    fields = git(folder, "diff-tree", "-r", "-z", "--no-renames", "--name-status", *trees).split("\0")[:-1]
    return dict(zip(fields[1::2], fields[::2], strict=True))


def read_changes(path: Path) -> list[Change]:
    rows = (json.loads(line) for line in path.read_text(encoding="utf-8").splitlines() if line.strip())
    return [Change(r["repo"], r["base"], r["head"], r["title"], tuple(r["changed"]), tuple(r["added"])) for r in rows]


def read_no_code_titles(path: Path) -> list[NoCodeTitle]:
    rows = (json.loads(line) for line in path.read_text(encoding="utf-8").splitlines() if line.strip())
    return [NoCodeTitle(r["repo"], r.get("base", "HEAD"), r["title"], r.get("kind", "other")) for r in rows]


def history(source: Path, *options: str) -> Iterator[Commit]:
    """The commits that have a parent, newest first."""
    for record in git(source, "log", "-z", "--format=%H%n%P%n%s%n%b", *options, "HEAD", "--").split("\0")[:-1]:
        commit, parents, subject, body = record.split("\n", 3)
        if parents:
            yield Commit(commit, tuple(parents.split()), subject.strip(), body.strip())


def title_of(commit: Commit) -> str:
    """What the author called the change; empty for a merge that is not a pull request's."""
    if len(commit.parents) == 1 or PULL_REQUEST_NUMBER.search(commit.subject):
        return commit.subject
    return commit.body.partition("\n")[0].strip() if PULL_REQUEST_MERGE.match(commit.subject) else ""


def is_descriptive(title: str) -> bool:
    prose = TITLE_TAGS.sub(" ", title)
    return len(re.findall(r"[^\W\d_]{2,}", prose)) >= MIN_TITLE_WORDS and not CHORE.search(prose)


def mine_changes(repo: str, source: Path) -> Iterator[Change]:
    """Well-titled changes to a few C# files, newest first."""
    seen: set[str] = set()
    # First parents only: a pull request's own commits would count the same change again.
    for commit in history(source, "--first-parent"):
        title = title_of(commit)
        if title in seen or not is_descriptive(title):
            continue
        files = {p: s for p, s in differences(source, commit.parents[0], commit.id).items() if p.endswith(".cs")}
        changed = tuple(path for path, status in files.items() if status != "A")
        if 1 <= len(changed) <= MAX_CHANGED_FILES:
            seen.add(title)
            added = tuple(path for path, status in files.items() if status == "A")
            yield Change(repo, commit.parents[0], commit.id, title, changed, added)


def only_bumps_dependencies(source: Path, commit: Commit, paths: Iterable[str]) -> bool:
    """Whether lock files aside, nothing differs but the version numbers of package references."""
    manifests = [path for path in paths if not LOCK_FILE.fullmatch(path)]
    if not manifests or not all(MANIFEST.fullmatch(path) for path in manifests):
        return False
    patch = git(source, "diff-tree", "-p", "-U0", commit.parents[0], commit.id, "--", *manifests)
    lines = [line for line in patch.split("\n") if line.startswith(("+", "-")) and not line.startswith(("+++", "---"))]
    old, new = ([VERSION.sub("", line[1:]).strip() for line in lines if line[0] == sign] for sign in "-+")
    return bool(old) and old == new and all(DEPENDENCY_LINE.search(line[1:]) for line in lines)


def no_code_kind(source: Path, commit: Commit, paths: Sequence[str]) -> str | None:
    """Judge by parents and files: titles chosen for their words would flatter a ranker that knows those words."""
    if len(commit.parents) > 1:
        # Any other merge is a pull request's, and its title describes code.
        return "merge" if BRANCH_MERGE.match(commit.subject) else None
    if paths and all(CI_FILE.fullmatch(path) for path in paths):
        return "ci"
    return "dependency" if only_bumps_dependencies(source, commit, paths) else None


def mine_no_code_titles(repo: str, source: Path) -> Iterator[NoCodeTitle]:
    """No-code titles, newest first, with the kinds taking turns so that a bot's commits cannot fill the list."""
    kinds: dict[str, list[NoCodeTitle]] = {"merge": [], "dependency": [], "ci": []}
    seen: set[str] = set()
    for commit in history(source, f"--max-count={NO_CODE_HORIZON}"):
        wording = re.sub(r"\d+", "", commit.subject).lower()
        if not wording or wording in seen:
            continue
        paths = list(differences(source, commit.parents[0], commit.id)) if len(commit.parents) == 1 else []
        if kind := no_code_kind(source, commit, paths):
            seen.add(wording)
            kinds[kind].append(NoCodeTitle(repo, commit.parents[0], commit.subject, kind))
    for turn in itertools.zip_longest(*kinds.values()):
        yield from (title for title in turn if title)


class WorkTree:
    """A checkout that borrows a repository's objects but none of its refs, as a later commit would give the answer."""

    def __init__(self, source: Path, root: Path) -> None:
        self.root = root
        self._source = source
        self._base = self._content = "HEAD"
        git_dir = root / ".git"
        self._twins = git_dir / "twins"
        marker = git_dir / "benchmark-scratch"
        # Moving the tree discards whatever it holds, so it must be one that this class made.
        if not marker.exists():
            if root.exists() and any(root.iterdir()):
                raise BenchmarkError(f"{root} holds something other than a scratch work tree; choose another --scratch")
            git_dir.mkdir(parents=True)
            git(root, "init", "--quiet", "--template=")
            git(root, "config", "core.bare", "false")
            git(root, "config", "core.logAllRefUpdates", "false")
            git(root, "config", "core.autocrlf", "false")
            (git_dir / "info").mkdir(exist_ok=True)
            # With conversions on, a file committed with the wrong line endings would always look modified.
            (git_dir / "info/attributes").write_bytes(b"* -text -filter -ident !eol !working-tree-encoding\n")
            marker.touch()
        shared = Path(git(source, "rev-parse", "--path-format=absolute", "--git-common-dir").strip())
        self._twins.mkdir(exist_ok=True)
        (git_dir / "objects/info/alternates").write_bytes(os.fsencode(f"{shared / 'objects'}\n{self._twins}\n"))
        if (shared / "shallow").exists():
            shutil.copyfile(shared / "shallow", git_dir / "shallow")

    def move(self, base: str, content: str | None = None) -> None:
        """Detach HEAD at `base`, and give the files and the index the content of `content`, by default `base`."""
        self._base = self._readable(base)
        self._content = self._readable(content) if content else self._base
        git(self.root, "read-tree", "--reset", "-u", self._content)
        git(self.root, "update-ref", "--no-deref", "HEAD", self._base)
        git(self.root, "clean", "-ffdxq")

    @contextmanager
    def holding_out(self, path: str) -> Iterator[None]:
        """Leave one file as it is at HEAD for a while."""
        git(self.root, "checkout", "--quiet", "HEAD", "--", path)
        try:
            yield
        finally:
            git(self.root, "read-tree", "--reset", "-u", self._content)

    def diff(self, *options: str) -> str:
        """`git diff` from HEAD to the content that was laid out."""
        return git(self.root, "-c", "core.quotePath=false", "diff", "--cached", *options, self._base, "--")

    def _readable(self, revision: str) -> str:
        """The commit itself or, where a partial clone lacks some of its files, a twin without those."""
        commit = git(self._source, "rev-parse", "--verify", "--end-of-options", f"{revision}^{{commit}}").strip()
        objects = git(self.root, "rev-list", "--objects", "--no-walk", "--missing=print", commit).split("\n")
        missing = {line[1:] for line in objects if line.startswith("?")}
        if not missing:
            return commit
        entries = git(self.root, "ls-tree", "-r", "-z", commit).split("\0")[:-1]
        kept = "".join(f"{entry}\0" for entry in entries if entry.split(maxsplit=3)[2] not in missing)
        rest = git(self.root, "cat-file", "commit", commit).partition("\n")[2]
        with tempfile.TemporaryDirectory() as folder:
            # Git touches any pack that already holds an object it is writing, so keep the source out of its sight.
            apart = {"GIT_INDEX_FILE": str(Path(folder, "index")), "GIT_OBJECT_DIRECTORY": str(self._twins)}
            git(self.root, "update-index", "-z", "--index-info", stdin=kept, variables=apart)
            tree = git(self.root, "write-tree", "--missing-ok", variables=apart).strip()
            twin = f"tree {tree}\n{rest}"
            return git(self.root, "hash-object", "-t", "commit", "-w", "--stdin", stdin=twin, variables=apart).strip()


class Repositories:
    """Finds a repository by its `owner/name`, or by the folder that it was mined from."""

    def __init__(self, folder: Path | None) -> None:
        self._folder = folder
        self._mined: dict[str, Path] = {}

    def name(self, name_or_folder: str) -> str:
        if not Path(name_or_folder).is_dir():
            return name_or_folder
        source = Path(os.path.abspath(name_or_folder))
        name = source.name.replace("+", "/")
        self._mined[name] = source
        return name

    def source(self, repo: str) -> Path:
        if repo in self._mined:
            return self._mined[repo]
        if self._folder and (source := self._folder / folder_name(repo)).is_dir():
            return source
        raise BenchmarkError(
            f"{repo} not found: pass --repositories DIR, where DIR/{folder_name(repo)} is a clone of it"
        )


@dataclass(frozen=True)
class Bench:
    """A scratch work tree, and a daemon of its own at the syntax tier."""

    tree: WorkTree
    _fuse: harness.Fuse
    _outside: Path

    def text(self, *arguments: str) -> str:
        done = self._fuse.run(*arguments)
        # Declining to guess exits with 3, as an error can, but it is an answer to be measured.
        declined = done.returncode == ABSTAINED and done.stdout and not done.stderr
        if done.returncode != 0 and not declined:
            raise BenchmarkError(f"fusectl {shlex.join(arguments)}: {(done.stdout + done.stderr).strip()}")
        return done.stdout

    def answer(self, *arguments: str) -> harness.Json:
        answer: harness.Json = json.loads(self.text("--json", *arguments))
        return answer

    def move(self, base: str, content: str | None = None) -> None:
        self.tree.move(base, content)
        self.text("index", "--syntax-only")

    def count_tokens(self, text: str) -> int:
        # Written into the work tree, the text would become part of the change.
        (self._outside / "counted.txt").write_bytes(text.encode(errors="replace"))
        outside = replace(self, _fuse=replace(self._fuse, workspace=self._outside))
        return int(outside.answer("reduce", "--files", "counted.txt", "--level", "none")["files"][0]["tokens"])


@contextmanager
def open_bench(repo: str, repositories: Repositories, arguments: argparse.Namespace) -> Iterator[Bench]:
    with tempfile.TemporaryDirectory(prefix="fuse-changes-") as temporary:
        scratch = arguments.scratch or Path(temporary, "trees")
        tree = WorkTree(repositories.source(repo), scratch.resolve() / folder_name(repo))
        outside = Path(temporary, "texts")
        outside.mkdir()
        with harness.private_fuse(arguments.bin, tree.root) as fuse:
            yield Bench(tree, replace(fuse, environment={**fuse.environment, "FUSE_COMPILER": "off"}), outside)


def share(outcomes: Sequence[bool]) -> str:
    return f"{sum(outcomes) / len(outcomes):.1%} ({sum(outcomes)} of {len(outcomes)})" if outcomes else "no cases"


def folder_name(repo: str) -> str:
    return repo.replace("/", "+")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """The options by which a benchmark chooses its changes."""
    parser.add_argument("lists", nargs="*", type=Path, metavar="LIST", help="changes, as JSON lines")
    parser.add_argument("--repositories", type=Path, metavar="DIR", help="holds clones, in folders named owner+name")
    parser.add_argument(
        "--mine",
        nargs=2,
        action="append",
        default=[],
        metavar=("REPO", "N"),
        help="the latest N changes of REPO, a folder or an owner/name; may be repeated",
    )
    parser.add_argument(
        "--only", action="append", metavar="OWNER/NAME", help="skip other repositories; may be repeated"
    )
    parser.add_argument("--limit", type=positive, metavar="N", help="at most N cases from each repository")
    parser.add_argument("--scratch", type=Path, metavar="DIR", help="keep the work trees here, for the next run")
    harness.add_bin_option(parser)


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) == 0:
        raise argparse.ArgumentTypeError(f"{text!r} is not a positive number")
    return int(text)


def select(arguments: argparse.Namespace, repositories: Repositories) -> dict[str, list[Change]]:
    """The changes that the options of `add_arguments` ask for, by repository."""
    changes = [change for path in arguments.lists for change in read_changes(path)]
    for name_or_folder, count in arguments.mine:
        repo = repositories.name(name_or_folder)
        changes += itertools.islice(mine_changes(repo, repositories.source(repo)), positive(count))
    groups: dict[str, list[Change]] = {}
    for change in changes:
        if not arguments.only or change.repo in arguments.only:
            repositories.source(change.repo)  # A missing clone should stop the run now, not an hour into it.
            groups.setdefault(change.repo, []).append(change)
    if not groups:
        raise BenchmarkError("no changes to measure: give a LIST or --mine REPO N")
    return {repo: group[: arguments.limit] for repo, group in groups.items()}


def run(program: Callable[[], None]) -> None:
    try:
        program()
    except (BenchmarkError, argparse.ArgumentTypeError, OSError) as error:
        sys.exit(str(error))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repos", nargs="+", metavar="REPO", help="a folder, or an owner/name under --repositories")
    parser.add_argument("--repositories", type=Path, metavar="DIR", help="holds clones, in folders named owner+name")
    parser.add_argument("--count", type=positive, default=50, metavar="N", help="from each repository (default: 50)")
    parser.add_argument("--no-code", action="store_true", help="mine branch merges, dependency bumps and CI commits")
    arguments = parser.parse_args()
    repositories = Repositories(arguments.repositories)
    mine = mine_no_code_titles if arguments.no_code else mine_changes
    for repo in map(repositories.name, arguments.repos):
        records: Iterator[Change | NoCodeTitle] = mine(repo, repositories.source(repo))
        for record in itertools.islice(records, arguments.count):
            print(json.dumps(asdict(record)))


if __name__ == "__main__":
    run(main)
