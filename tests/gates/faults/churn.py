"""Weeks of branch switches and edits: the index stays true, and what the daemon uses levels off."""

import random
import subprocess
from argparse import Namespace
from dataclasses import dataclass

from . import processes
from .rig import Rig, require, sample

BRANCHES = 4
FILES = 200
EDITS_FOR_EACH_QUESTION = 10
# Fewer are over before the daemon's caches and thread pools have filled.
FEWEST_EDITS_TO_LEVEL_OFF = 20_000
# The last third of the run may use this much more than the middle third: a share, and an amount.
ALLOWED_GROWTH = {"memory in kB": (0.1, 2_000), "threads": (0, 2), "descriptors": (0, 4), "disk in kB": (0.1, 1_000)}
QUESTIONS = [
    ["map", "--max-rows", "100000"],
    ["wiring"],
    ["impact", "Money.Times", "--depth", "3", "--limit", "0"],
    ["find", "Money", "--kind", "neighbors", "--limit", "0"],
    ["find", "amount.Times", "--kind", "text", "--limit", "0"],
]


@dataclass
class Editor:
    rig: Rig
    chance: random.Random
    edits: int = 0

    def edit(self) -> None:
        """Every text and every name is new, so that nothing can be reused."""
        self.edits += 1
        file, other = (self.rig.workspace / self.any_path() for _ in range(2))
        text = f"""using Shop.Domain;
class Churn{self.edits}
{{
    public Money Scale{self.edits}(Money amount) => amount.Times({self.edits});
}}"""
        file.parent.mkdir(parents=True, exist_ok=True)
        match self.chance.randrange(10):
            case 0 if file.exists():
                file.unlink()
            case 1 if other.exists():
                other.rename(file)
            case 2:
                file.with_suffix(".tmp").write_text(text)
                file.with_suffix(".tmp").rename(file)
            case _:
                file.write_text(text)

    def any_path(self) -> str:
        number = self.chance.randrange(FILES)
        return f"src/Shop.Application/Churn/d{number % 20}/F{number}.cs"


def require_true_index(rig: Rig) -> None:
    files = (rig.workspace / "src/Shop.Application/Churn").rglob("*.cs")
    on_disk = {file.relative_to(rig.workspace).as_posix(): file.read_text().split()[3] for file in files}
    matches = rig.ask("find", "Churn", "--kind", "symbol", "--limit", "0")["matches"]
    differing = {(match["path"], match["name"]) for match in matches} ^ on_disk.items()
    require(not differing, f"the index and the disk differ in {differing}")


def require_equal_to_a_fresh_index(rig: Rig) -> None:
    fresh = rig.with_home(rig.home.with_name("fresh"))
    for question in QUESTIONS:
        require(rig.ask(*question) == fresh.ask(*question), f"a fresh index answers {question} differently")
    fresh.stop()


def usage(rig: Rig, daemon: int) -> dict[str, int]:
    # Its status says only that a file went while it looked.
    disk = subprocess.run(["du", "-sk", rig.home], capture_output=True, text=True, check=False).stdout
    return {
        "memory in kB": processes.status(daemon, "RssAnon"),
        "threads": processes.status(daemon, "Threads"),
        "descriptors": processes.descriptors(daemon),
        "disk in kB": int(disk.split()[0]),
    }


def run(options: Namespace, chance: random.Random) -> str:
    samples = []
    with sample(options.bin) as rig:
        editor = Editor(rig, chance)
        for branch in range(BRANCHES):
            rig.git("switch", "--quiet", "--create", f"b{branch}")
            for _ in range(FILES):
                editor.edit()
            rig.commit()
        daemon, branch = rig.daemon_pid(), BRANCHES - 1
        for _ in range(options.switches):
            branch = (branch + chance.randrange(1, BRANCHES)) % BRANCHES
            rig.git("switch", "--quiet", f"b{branch}")
            require_true_index(rig)
            for number in range(1, -(-options.edits // options.switches) + 1):
                editor.edit()
                if number % EDITS_FOR_EACH_QUESTION == 0:
                    require_true_index(rig)
            rig.ask(*chance.choice(QUESTIONS))
            samples.append(usage(rig, daemon))
            rig.commit()
        require_equal_to_a_fresh_index(rig)
        require(rig.daemon_pid() == daemon, "the daemon was replaced")

    done = f"{options.switches} switches and {options.edits} edits"
    if options.edits < FEWEST_EDITS_TO_LEVEL_OFF:
        return f"{done}, too few to judge growth"
    third = len(samples) // 3
    thirds = [samples[:third], samples[third:-third], samples[-third:]]
    peaks = {name: [max(each[name] for each in part) for part in thirds] for name in ALLOWED_GROWTH}
    for name, (share, amount) in ALLOWED_GROWTH.items():
        require(peaks[name][2] <= peaks[name][1] * (1 + share) + amount, f"{name} keeps growing: {peaks}")
    return f"{done}; the most in each third: {peaks}"
