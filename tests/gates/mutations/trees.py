"""A solution's files as a value: hashing it, comparing two, and putting one on disk."""

import difflib
import hashlib
import json
from collections.abc import Mapping
from pathlib import Path

from tests.harness import REPOSITORY

# Text by path, relative to the solution.
Tree = Mapping[str, str]


def read_fixture() -> Tree:
    root = REPOSITORY / "tests" / "fixtures" / "ledger"
    paths = (path.relative_to(root) for path in root.rglob("*") if path.is_file() and path.suffix != ".md")
    return {path.as_posix(): (root / path).read_text("utf-8") for path in paths if not {"bin", "obj"} & set(path.parts)}


def editable(tree: Tree) -> list[str]:
    return sorted(path for path in tree if path.endswith(".cs") and "Ledger.Generators" not in path)


def digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()


def changes(before: Tree, after: Tree) -> dict[str, str | None]:
    """The new text of each file that differs; None for a deleted one."""
    return {path: after.get(path) for path in sorted({*before, *after}) if before.get(path) != after.get(path)}


def changed(tree: Tree, files: Mapping[str, str | None]) -> Tree:
    return {path: text for path, text in {**tree, **files}.items() if text is not None}


def diff(before: Tree, after: Tree) -> str:
    """Has no line numbers, so that one edit reads the same whatever else has moved."""
    lines: list[str] = []
    for path in changes(before, after):
        old, new = before.get(path, "").splitlines(), after.get(path, "").splitlines()
        names = [path if path in tree else "/dev/null" for tree in (before, after)]
        lines += difflib.unified_diff(old, new, names[0], names[1], n=1, lineterm="")
    return "\n".join("@@" if line.startswith("@@") else line for line in lines)


class Folder:
    """Writes only what differs from the last tree, as an editor would."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self._tree: Tree = {}

    def show(self, tree: Tree) -> None:
        for name, text in changes(self._tree, tree).items():
            path = self.root / name
            if text is None:
                path.unlink()
            else:
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(text.encode())
        self._tree = tree
