"""Each stated limit is met with a clear refusal, by a daemon and a client with little memory and time."""

import json
import os
import random
import socket
import time
from argparse import Namespace
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace

from . import processes
from .load import require_true_wiring
from .rig import Rig, require, sample, wait_until

MIB = 1 << 20
# The kernel counts each thread's whole stack against the first, used or not.
MOST_RESERVED_BYTES = (1024 + 128 * (os.cpu_count() or 1)) * MIB
MOST_RESIDENT_BYTES = 400 * MIB
MOST_SECONDS = 30
MAX_CLIENTS = 256
MAX_FILES = 300_000


class Refusals:
    def __init__(self, rig: Rig) -> None:
        self.rig = rig
        self.seconds: dict[str, float] = {}

    def expect(self, limit: str, stated: str, *arguments: str, stdin: str = "") -> None:
        began = time.monotonic()
        done = self.rig.run(*arguments, stdin=stdin)
        self.seconds[limit] = time.monotonic() - began
        is_clear = done.stderr.startswith("limit_exceeded:") and stated in done.stderr and len(done.stderr) < 300
        require(done.returncode == 2 and is_clear, f"past the limit on {limit}: {(done.stdout + done.stderr)[:300]}")


def requests(refusals: Refusals) -> None:
    endless = refusals.rig.workspace.with_name("endless")
    with endless.open("wb") as file:
        file.truncate(1 << 36)
    content = ("check", "--file", "A.cs", "--content-file")
    refusals.expect("a request", "64 MiB", *content, str(endless))
    refusals.expect("content", "16 MiB", *content, "-", stdin="x" * (16 * MIB + 1))
    refusals.expect("a query", "32768", "find", "x" * (32 * 1024 + 1))
    edits = json.dumps([{"file": f"{number}.cs", "content": ""} for number in range(2001)])
    refusals.expect("edits", "2000", "check", "--edits", "-", stdin=edits)
    refusals.expect("seeds", "200", "context", *(f"--seed=S{number}" for number in range(201)))
    refusals.expect("a context's depth", "6", "context", "--seed", "Money", "--depth", "7")
    refusals.expect("an impact's depth", "6", "impact", "Money", "--depth", "7")
    refusals.expect("a session's id", "200", "context", "--seed", "Money", "--session", "s" * 201)


def files(refusals: Refusals) -> None:
    rig = refusals.rig
    rig.write("large/Large.cs", "class Large { }\n" + "// filler\n" * (MIB // 4))
    rig.write("large/Endless.cs", "class Endless { }\n" * 1000)
    os.truncate(rig.workspace / "large/Endless.cs", 1 << 36)
    skipped = {row["path"]: row["reason"] for row in rig.ask("doctor")["skipped"]}
    require("2 MiB" in skipped.get("large/Large.cs", ""), f"doctor lists {skipped}")
    require("16 MiB" in skipped.get("large/Endless.cs", ""), f"doctor lists {skipped}")
    refusals.expect(
        "an edited file", "16 MiB", "check", "--edits", "-", stdin='{"file":"large/Endless.cs","delete":true}'
    )

    rig.write("large/Code.cs", "class DeepCode { int A => " + "(" * 20_000 + "1" + ")" * 20_000 + "; }")
    rig.write("large/Types.cs", "class DeepTypes {" + "class Inner {" * 5_000 + "}" * 5_001)
    outermost = {name.split(".")[0] for name in rig.declared("Deep").values()}
    require(outermost == {"DeepCode", "DeepTypes"}, f"of the deeply nested files, only {outermost} are indexed")


@contextmanager
def idle_clients(rig: Rig, count: int) -> Iterator[None]:
    with ExitStack() as connections:
        for _ in range(count):
            connections.enter_context(socket.socket(socket.AF_UNIX)).connect(str(rig.home / "run/fused.sock"))
        yield


def clients(refusals: Refusals) -> None:
    rig = refusals.rig
    with idle_clients(rig, MAX_CLIENTS):
        refusals.expect("clients", str(MAX_CLIENTS), "status")
    require(wait_until(lambda: rig.run("status").returncode == 0, MOST_SECONDS), "the clients left, and none gets in")


def file_count(refusals: Refusals) -> None:
    crowd = refusals.rig.workspace.with_name("crowd")
    for number in range(MAX_FILES + 1):
        first = crowd / f"{number // 1000}/0.cs"
        if number % 1000 == 0:
            first.parent.mkdir(parents=True)
            first.touch()
        else:
            first.with_stem(str(number)).hardlink_to(first)
    refusals.expect("files", str(MAX_FILES), "find", "Money", "--path", str(crowd))


def run(options: Namespace, _: random.Random) -> str:
    with sample(options.bin) as uncapped:
        rig = replace(uncapped, wrapper=("prlimit", f"--data={MOST_RESERVED_BYTES}"), patience=MOST_SECONDS)
        daemon, refusals = rig.daemon_pid(), Refusals(rig)
        for exceed in [requests, files, clients, *([] if options.quick else [file_count])]:
            exceed(refusals)
            require_true_wiring(rig)
        require(rig.daemon_pid() == daemon, "the daemon was replaced")
        peak = processes.status(daemon, "VmHWM") * 1024
        require(peak <= MOST_RESIDENT_BYTES, f"the daemon took {peak // MIB} MiB")
    times = ", ".join(f"{limit} {seconds * 1000:.0f}" for limit, seconds in refusals.seconds.items())
    return f"the daemon took {peak // MIB} MiB at most; refused in ms: {times}"
