"""A scratch clone of a repository, and things in it to ask about and to edit."""

import random
import re
import subprocess
from collections import Counter
from pathlib import Path

STATEMENT = re.compile(r"(?m)^ {8,}(?=return |var |await )")
INTERFACE = re.compile(r"\bI[A-Z][a-z]\w+")


class Specimen:
    def __init__(self, repository: Path, root: Path) -> None:
        subprocess.run(["git", "clone", "--quiet", repository, root], check=True)
        self.root = root
        self.chance = random.Random(1)
        paths = [path for path in self.git("ls-files", "-z", "*.cs").split("\0") if (root / path).is_file()]
        self._texts = {path: (root / path).read_text(errors="replace") for path in paths}
        self.megabytes = sum(map(len, self._texts.values())) / 1e6
        self.file_count = len(paths)
        self.classes = [
            p for p, text in self._texts.items() if f"class {Path(p).stem}" in text and STATEMENT.search(text)
        ]
        """The files that are named after their class and have a body to edit."""
        if not self.classes:
            raise SystemExit(f"{repository} has no committed C# class with a method.")

    def git(self, *arguments: str) -> str:
        return subprocess.run(["git", *arguments], cwd=self.root, check=True, capture_output=True, text=True).stdout

    def class_names(self, count: int) -> list[str]:
        return [Path(path).stem for path in self.chance.sample(self.classes, min(count, len(self.classes)))]

    def interface_names(self, count: int) -> list[str]:
        """Some of the fifty that most files mention; class names if there are none."""
        declared = {Path(path).stem for path in self._texts}
        uses = Counter(
            name for text in self._texts.values() for name in sorted(set(INTERFACE.findall(text)) & declared)
        )
        common = [name for name, _ in uses.most_common(50)]
        return self.chance.choices(common, k=count) if common else self.class_names(count)

    def titles(self, count: int) -> list[str]:
        """Class names make up for a short history."""
        found = self.git("log", "--no-merges", "--format=%s", f"-{count}", "--", "*.cs").splitlines()
        return [title for title in found if title.strip()] + self.class_names(count - len(found))

    def with_edited_body(self, path: str, mark: int) -> str:
        return STATEMENT.sub(rf"\g<0>System.GC.KeepAlive({mark}); ", self._texts[path], count=1)

    def edit_body(self, path: str, mark: int = 1) -> None:
        (self.root / path).write_text(self.with_edited_body(path, mark))

    def add_type(self, path: str, name: str) -> None:
        (self.root / path).write_text(f"{self._texts[path]}\nclass {name} {{ }}\n")

    def restore(self) -> None:
        self.git("checkout", ".")
