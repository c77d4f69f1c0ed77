"""Misspells names in a repository that Fuse loads exactly, and measures how often the first repair mends them.

The misspellings are only proposed: nothing is written to the repository.
"""

import argparse
import random
import re
import string
import subprocess
import sys
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from tests.harness import Fuse, Json, add_bin_option, code_only, private_fuse

UNKNOWN_NAME = {"CS1061", "CS0117", "CS0103", "CS0246"}
REQUIRED_SHARE = 0.95
ATTEMPTS_PER_CASE = 10


@dataclass(frozen=True)
class Use:
    file: str
    start: int
    name: str


def transposed(name: str, rng: random.Random) -> str:
    at = rng.randrange(len(name) - 1)
    return name[:at] + name[at + 1] + name[at] + name[at + 2 :]


def at_one_letter(change: Callable[[str, random.Random], str]) -> Callable[[str, random.Random], str]:
    def slip(name: str, rng: random.Random) -> str:
        at = rng.randrange(len(name))
        return name[:at] + change(name[at], rng) + name[at + 1 :]

    return slip


SLIPS: dict[str, Callable[[str, random.Random], str]] = {
    "transposition": transposed,
    "dropped letter": at_one_letter(lambda _letter, _rng: ""),
    "doubled letter": at_one_letter(lambda letter, _rng: letter * 2),
    "replaced letter": at_one_letter(lambda _letter, rng: rng.choice(string.ascii_lowercase)),
    "wrong case": at_one_letter(lambda letter, _rng: letter.swapcase()),
    "plural": lambda name, _rng: name[:-1] if name.endswith("s") else name + "s",
    "dropped Async": lambda name, _rng: name.removesuffix("Async"),
}


def read_sources(repository: Path) -> dict[str, str]:
    listing = subprocess.run(["git", "ls-files", "-z", "*.cs"], cwd=repository, capture_output=True, check=False)
    names = listing.stdout.decode().split("\0")[:-1] or [
        path.relative_to(repository).as_posix()
        for path in repository.rglob("*.cs")
        if not {"bin", "obj"} & set(path.relative_to(repository).parts)
    ]
    sources = {}
    for name in sorted(names):
        try:
            sources[name] = (repository / name).read_bytes().decode()
        except (OSError, UnicodeDecodeError):
            continue
    return sources


def find_uses(sources: dict[str, str]) -> dict[str, list[Use]]:
    """Guesses use sites from the text. A wrong guess gives some other error, and is then set aside."""
    uses: dict[str, list[Use]] = defaultdict(list)
    for file, source in sources.items():
        code = re.sub(r"(?m)^\W*(global using|using|namespace) [\w. =]+", lambda m: " " * len(m[0]), code_only(source))
        patterns = {"member": r"(?<=[\w)\]?]\.)([A-Z]\w{3,})", "type": r"\b(?:new |typeof\(|is |as )([A-Z]\w{3,})"}
        if names := sorted(set(re.findall(r"\bvar (\w{4,}) =", code))):
            patterns["local"] = rf"(?<![\w.])({'|'.join(names)})(?=[.,;)\[])"
        for kind, pattern in patterns.items():
            uses[kind] += [Use(file, found.start(1), found[1]) for found in re.finditer(pattern, code)]
    return {kind: found for kind, found in uses.items() if found}


def near_misses(uses: dict[str, list[Use]], attempts: int, rng: random.Random) -> Iterator[tuple[str, str, Use, str]]:
    seen = set()
    for _ in range(attempts):
        kind, slip = rng.choice(sorted(uses)), rng.choice(sorted(SLIPS))
        pool = [use for use in uses[kind] if slip != "dropped Async" or use.name.endswith("Async")]
        if not pool:
            continue
        use = rng.choice(pool)
        wrong = SLIPS[slip](use.name, rng)
        if wrong != use.name and wrong.isidentifier() and (use, wrong) not in seen:
            seen.add((use, wrong))
            yield kind, slip, use, wrong


def try_repair(fuse: Fuse, edit: Json, repair: Json, original: str) -> tuple[bool, bool]:
    """Tells whether the repaired edit is clean, and whether it is the original text again."""
    mend = {key: repair[key] for key in ("file", "oldText", "newText")}
    clean = fuse.check([edit, mend])["verdict"] == "clean"
    repaired = edit["content"].replace(mend["oldText"], mend["newText"], 1)
    return clean, mend["file"] == edit["file"] and repaired == original


def measure(fuse: Fuse, sources: dict[str, str], count: int, rng: random.Random) -> dict[str, Counter[str]]:
    uses = find_uses(sources)
    if not uses:
        raise SystemExit("The repository has no C# names to misspell.")
    rows: dict[str, Counter[str]] = {row: Counter() for row in (*sorted(uses), *SLIPS, "all")}
    set_aside: Counter[str] = Counter()
    for kind, slip, use, wrong in near_misses(uses, count * ATTEMPTS_PER_CASE, rng):
        source = sources[use.file]
        edit = {"file": use.file, "content": source[: use.start] + wrong + source[use.start + len(use.name) :]}
        answer = fuse.check([edit])
        diagnostics = answer["diagnostics"]
        # Misspelling a declaration, or hitting on another real name, gives errors about some other name.
        if not any(one["id"] in UNKNOWN_NAME and re.search(rf"'{wrong}['<]", one["message"]) for one in diagnostics):
            set_aside[diagnostics[0]["id"] if diagnostics else answer["verdict"]] += 1
            continue
        first = diagnostics[0]
        repairs = first.get("repairs", [])
        clean, restored = try_repair(fuse, edit, repairs[0], source) if repairs else (False, False)
        if not clean:
            offer = repairs[0]["title"] if repairs else "no repair"
            print(f"Not mended: {use.file}:{first['line']} {use.name} as {wrong}, {first['id']}: {offer}")
        for row in (kind, slip, "all"):
            rows[row].update(cases=1, clean=int(clean), restored=int(restored))
        if rows["all"]["cases"] == count:
            break
    print(f"Set aside, as no error calls the misspelling unknown: {dict(set_aside) or 'none'}")
    return rows


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repository", type=Path)
    parser.add_argument("--count", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1)
    add_bin_option(parser)
    options = parser.parse_args()
    if options.count < 1 or not options.repository.is_dir():
        parser.error("give an existing folder and a --count of at least 1")

    repository = options.repository.resolve()
    with private_fuse(options.bin, repository) as fuse:
        fuse.index()
        rows = measure(fuse, read_sources(repository), options.count, random.Random(options.seed))
    print(f"{'':16}{'cases':>7}{'clean':>9}{'original':>10}")
    for name, row in rows.items():
        if cases := row["cases"]:
            print(f"{name:16}{cases:7}{row['clean'] / cases:9.1%}{row['restored'] / cases:10.1%}")
    total = rows["all"]
    if total["cases"] < options.count:
        print(f"Found only {total['cases']} of {options.count} near misses.")
        return 1
    return 0 if total["clean"] >= REQUIRED_SHARE * total["cases"] else 1


if __name__ == "__main__":
    sys.exit(main())
