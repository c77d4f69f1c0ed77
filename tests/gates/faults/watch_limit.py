"""The limit on inotify watches. Runs in a namespace, which has a limit of its own."""

import random
from argparse import Namespace
from pathlib import Path

from .rig import require, sample

WATCHES = 30


def run(options: Namespace, _: random.Random) -> str:
    is_machine_wide = Path("/proc/self/uid_map").read_text().split()[2] != "1"
    require(not is_machine_wide, "this is not the suite's own namespace")
    Path("/proc/sys/user/max_inotify_watches").write_text(str(WATCHES))
    with sample(options.bin) as rig:
        require(rig.ask("doctor")["watching"]["mode"] == "events", "the limit was reached too soon")
        for moment in ("Running", "Starting"):
            expected = rig.declared("Watched")
            for number in range(WATCHES):
                path, name = f"folder{number}/File.cs", f"Watched{moment}{number}"
                rig.write(path, f"class {name} {{ }}")
                expected[path] = name
                require(rig.declared("Watched") == expected, f"{name} was missed")
            watching = rig.ask("doctor")["watching"]
            require(watching["mode"] == "sweep" and "limit" in watching["reason"], f"doctor says {watching}")
            rig.stop()
    return "reached while running, and at the start"
