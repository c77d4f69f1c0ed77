"""kill -9 of the compiler host while it starts, loads and checks, and of the daemon above it."""

import random
import time
from argparse import Namespace
from collections import Counter

from . import processes
from .load import load, require_true_wiring
from .rig import Rig, require, require_ended, sample, wait_until

# One more within a minute, and the daemon would stop restarting its host.
KILLS_FOR_EACH_DAEMON = 5


def host_pids(rig: Rig) -> list[int]:
    return [host["pid"] for workspace in rig.ask("daemon", "start")["workspaces"] for host in workspace["hosts"]]


def check(rig: Rig, number: int) -> str:
    """Odd numbers break the build. An abstention is no wrong answer, and is counted."""
    base = f"Missing{number}" if number % 2 else "object"
    answer = rig.propose([{"file": "src/Shop.Api/Probe.cs", "content": f"class Probe{number} : {base} {{ }}"}])
    if answer["verdict"] == "unknown":
        return "abstained"
    found = [(each["id"], f"'{base}'" in each["message"]) for each in answer["diagnostics"]]
    expected = ("errors", [("CS0246", True)]) if number % 2 else ("clean", [])
    require((answer["verdict"], found) == expected, f"a class derived from {base} got {answer}")
    return f"right at grade {answer['grade']}"


def kill_with_all_below(pid: int) -> None:
    started = processes.descendants(pid)
    processes.kill(pid)
    require_ended([pid, *started])


def kill_while_the_host_is_compiled(rig: Rig) -> None:
    daemon = rig.daemon_pid()
    rig.ask("status")
    compilers = wait_until(
        lambda: any("csc.dll" in processes.command_line(pid) for pid in processes.descendants(daemon))
    )
    require(compilers, "the host was never compiled")
    kill_with_all_below(daemon)


def run(options: Namespace, chance: random.Random) -> str:
    verdicts: list[str] = []
    daemon_kills = 1
    with sample(options.bin, compiler=True) as rig:
        kill_while_the_host_is_compiled(rig)
        rig.index()
        require(len(list((rig.home / "cache/host").iterdir())) == 1, "the interrupted compilation left files")
        require(rig.ask("check", "--delta")["verdict"] == "clean", "the sample does not compile")
        kill_with_all_below(rig.daemon_pid())
        daemon_kills += 1
        began = time.monotonic()
        check(rig, 0)
        recovery = time.monotonic() - began

        with load(
            lambda number: verdicts.append(check(rig, number)),
            lambda _: require_true_wiring(rig),
            pause=0.3,
        ):
            for number in range(1, options.host_kills + 1):
                require(wait_until(lambda: host_pids(rig)), "no host was started")
                # Early moments are the likelier, which keeps hundreds of kills affordable.
                time.sleep(1.5 * recovery * chance.random() ** 3)
                for host in host_pids(rig):
                    kill_with_all_below(host)
                if number % KILLS_FOR_EACH_DAEMON == 0:
                    time.sleep(chance.uniform(0, recovery / 2))
                    kill_with_all_below(rig.daemon_pid())
                    daemon_kills += 1

        require(check(rig, 1) == "right at grade oracle", "the host did not come back")
        # Without its baseline, the session would take this for its starting point.
        rig.write("src/Shop.Worker/Broken.cs", "class Broken : Missing { }")
        require(rig.ask("check", "--delta")["verdict"] == "errors", "the baseline was lost")
    listed = ", ".join(f"{count} {verdict}" for verdict, count in Counter(verdicts).most_common())
    return f"{options.host_kills} kills of the host and {daemon_kills} of its daemon; checks: {listed}"
