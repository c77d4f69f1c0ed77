"""Prints a table of Fuse's speed and memory on any git repository, beside its peers in the same run. Needs Linux."""

import argparse
import json
import os
import statistics
import tempfile
import threading
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

from tests.harness import Fuse, Json, add_bin_option, dotnet_environment, dotnet_root, private_fuse

from . import peers
from .shim import connect
from .specimen import Specimen

CLIENTS = 16
THINKING_SECONDS = 0.05
SAVING_SECONDS = 0.5
IDLE_SECONDS = 30
SETTLING_SECONDS = 5
RESTING_SECONDS = 15

Times = Sequence[float | None]


def shown(milliseconds: float) -> str:
    return f"{milliseconds / 1000:.2f} s" if milliseconds >= 1000 else f"{milliseconds:.3g} ms"


def row(measure: str, figure: str, beside: str = "") -> None:
    print(f"| {measure} | {figure} | {beside} |", flush=True)


def timing_row(measure: str, ours: Sequence[float], others: dict[str, Times] | None = None) -> None:
    own, beside = statistics.median(ours), []
    for name, times in (others or {}).items():
        if known := [each for each in times if each is not None]:
            theirs = statistics.median(known)
            beside.append(f"{name} {shown(theirs)} ({theirs / own:.3g} times ours)")
    row(measure, shown(own), "; ".join(beside))


def timed(fuse: Fuse, *arguments: str) -> float:
    return peers.timed([fuse.program, *arguments], fuse.workspace, fuse.environment)


def daemon_status(fuse: Fuse) -> Json:
    status: Json = json.loads(fuse.run("--json", "daemon", "status").stdout)
    return status


def host_pids(status: Json) -> list[int]:
    return [host["pid"] for workspace in status["workspaces"] for host in workspace["hosts"]]


def resident_megabytes(pid: int) -> float:
    return int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 1e6


def busy_seconds(pids: Sequence[int]) -> float:
    fields = (Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split() for pid in pids)
    return sum(int(each[11]) + int(each[12]) for each in fields) / os.sysconf("SC_CLK_TCK")


def starts(binaries: Path, specimen: Specimen, twin: Path, rounds: int) -> None:
    """The peers take turns with us, so that a change in the machine's load falls on all."""
    cold, restart, second, memory, codegraph, parsing = [], [], [], [], [], []
    for name in specimen.class_names(rounds):
        with private_fuse(binaries, specimen.root) as plain:
            fuse = replace(plain, environment={**plain.environment, "FUSE_COMPILER": "off"})
            cold.append(timed(fuse, "index", "--syntax-only"))
            timed(fuse, "localize", "--task", name)
            time.sleep(SETTLING_SECONDS)
            memory.append(resident_megabytes(daemon_status(fuse)["pid"]))
            fuse.run("daemon", "stop")
            restart.append(timed(fuse, "find", name))
            time.sleep(SETTLING_SECONDS)
            second.append(timed(replace(fuse, workspace=twin), "find", name))
        parsing.append(peers.bare_parsing(binaries, specimen.root))
        codegraph.append(peers.cold_codegraph(twin))
    timing_row("Cold syntax index, daemon start included", cold, {"CodeGraph": codegraph, "bare parsing": parsing})
    timing_row("Daemon restart to a first answer", restart, {"our cold index": cold})
    timing_row("A second worktree to a first answer", second, {"our cold index": cold})
    time_taken, held = statistics.median(cold), statistics.median(memory)
    row(
        "For each MB of C#, from syntax",
        f"{shown(time_taken / specimen.megabytes)}, {held / specimen.megabytes:.1f} MB",
    )


def whole_processes(fuse: Fuse, specimen: Specimen, twin: Path, count: int) -> None:
    classes, services, titles = specimen.class_names(count), specimen.interface_names(count), specimen.titles(count)
    questions = {
        "find": [["find", name] for name in classes],
        "resolve --service": [["resolve", "--service", name] for name in services],
        "localize": [["localize", f"--task={title}"] for title in titles],
        "impact": [["impact", name] for name in classes if len(declarations_of(fuse, name)) == 1],
    }
    explore = [peers.codegraph(twin, "explore", name) for name in classes[:5]]
    for label, commands in questions.items():
        pairs = [
            (timed(fuse, *each), peers.ripgrep(specimen.root, word))
            for each, word in zip(commands, classes, strict=False)
        ]
        others: dict[str, Times] = {"`rg -w`": [theirs for _, theirs in pairs], "`codegraph explore`": explore}
        timing_row(f"Warm `{label}`, as a whole process", [ours for ours, _ in pairs], others)


def declarations_of(fuse: Fuse, name: str) -> list[Json]:
    targets: list[Json] = json.loads(fuse.run("--json", "resolve", "--symbol", name).stdout)["targets"]
    return targets


def one_client(fuse: Fuse, specimen: Specimen, count: int) -> None:
    with connect(fuse) as shim:
        lookups = [shim.call("fuse_find", query=name, kind="symbol") for name in specimen.class_names(count * 10)]
        timing_row("Warm symbol lookup through MCP", [reply.milliseconds for reply in lookups])
        found, wired = [], []
        for number, service in enumerate(specimen.interface_names(count // 2)):
            path, name = specimen.chance.choice(specimen.classes), f"JustSaved{number}Type"
            specimen.edit_body(path, number)
            wired.append(shim.call("fuse_find", query=service, kind="service").milliseconds)
            time.sleep(SAVING_SECONDS)
            specimen.add_type(path, name)
            reply = shim.call("fuse_find", query=name, kind="symbol")
            if path not in reply.text:
                raise SystemExit(f"A stale answer: {reply.text}")
            found.append(reply.milliseconds)
            time.sleep(SAVING_SECONDS)
        timing_row("Save a new type, then find it", found)
        timing_row("Save a body, then resolve a service", wired)
        row("The shim's memory", f"{resident_megabytes(shim.process.pid):.1f} MB")
    specimen.restore()


def many_clients(fuse: Fuse, specimen: Specimen, seconds: float) -> None:
    """Any error ends the benchmark."""
    done = threading.Event()
    questions = [("symbol", name) for name in specimen.class_names(50)]
    questions += [("service", name) for name in specimen.interface_names(25)]
    questions += [("task", title) for title in specimen.titles(25)]

    def ask(first: int) -> list[float]:
        times: list[float] = []
        with connect(fuse) as shim:
            while not done.wait(THINKING_SECONDS):
                kind, query = questions[(first + len(times) * CLIENTS + len(times)) % len(questions)]
                times.append(shim.call("fuse_find", query=query, kind=kind).milliseconds)
        return times

    with ThreadPoolExecutor(CLIENTS) as pool:
        asking = pool.map(ask, range(CLIENTS))
        try:
            for number in range(int(seconds / SAVING_SECONDS)):
                specimen.edit_body(specimen.chance.choice(specimen.classes), number)
                time.sleep(SAVING_SECONDS)
        finally:
            done.set()
        times = [each for client in asking for each in client]
    worst = statistics.quantiles(times, n=100)[-1]
    row(f"{CLIENTS} clients during edits and binding: p50, p99", f"{shown(statistics.median(times))}, {shown(worst)}")
    specimen.restore()


def at_rest(fuse: Fuse) -> None:
    fuse.index()
    time.sleep(RESTING_SECONDS)
    status = daemon_status(fuse)
    hosts = host_pids(status)
    row(
        "Memory at rest: daemon, hosts",
        f"{resident_megabytes(status['pid']):.0f} MB, {sum(map(resident_megabytes, hosts)):.0f} MB",
    )
    groups = [[status["pid"]], hosts]
    before = [busy_seconds(pids) for pids in groups]
    time.sleep(IDLE_SECONDS)
    shares = (
        f"{(busy_seconds(pids) - earlier) / IDLE_SECONDS:.2%}" for pids, earlier in zip(groups, before, strict=True)
    )
    row("Idle, of a core: daemon, hosts", ", ".join(shares))


def builds(fuse: Fuse, specimen: Specimen, project: str, rounds: int) -> None:
    dotnet = dotnet_root() / "dotnet"
    inside = [path for path in specimen.classes if Path(path).is_relative_to(Path(project).parent)]
    ours, theirs = [], []
    try:
        peers.timed([dotnet, "build", project], specimen.root, dotnet_environment())
        for number, path in enumerate(specimen.chance.choices(inside, k=rounds)):
            fuse.index()
            original = (specimen.root / path).read_bytes()
            proposed = specimen.root.with_name("proposed.cs")
            proposed.write_text(specimen.with_edited_body(path, number))
            ours.append(timed(fuse, "check", "--file", path, "--content-file", str(proposed)))
            specimen.edit_body(path, number)
            theirs.append(peers.timed([dotnet, "build", "--no-restore", project], specimen.root, dotnet_environment()))
            (specimen.root / path).write_bytes(original)
    finally:
        peers.timed([dotnet, "build-server", "shutdown"], specimen.root, dotnet_environment())
    timing_row("`check` of a body edit", ours, {"incremental `dotnet build`": theirs})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repository", type=Path)
    parser.add_argument("--rounds", type=int, default=3, help="of cold starts and builds (%(default)s)")
    parser.add_argument("--count", type=int, default=40, help="of each warm question (%(default)s)")
    parser.add_argument("--syntax-only", action="store_true", help="keep the compiler off, and skip the rows on load")
    parser.add_argument("--build", metavar="PROJECT", help="a project or solution that builds, to time check against")
    add_bin_option(parser)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        specimen, twin = Specimen(options.repository, Path(scratch) / "clone"), Path(scratch) / "twin"
        specimen.git("worktree", "add", "--detach", str(twin))
        print(f"{specimen.file_count:,} C# files, {specimen.megabytes:.1f} MB; {os.cpu_count()} cores\n")
        print("| Median | Fuse | Beside it |\n|---|---|---|")
        starts(options.bin, specimen, twin, options.rounds)
        with private_fuse(options.bin, specimen.root) as plain:
            fuse = replace(
                plain, environment={**plain.environment, "FUSE_COMPILER": "off" if options.syntax_only else ""}
            )
            row("Cold `index`" + ("" if options.syntax_only else ", with the compiler"), shown(timed(fuse, "index")))
            time.sleep(SETTLING_SECONDS)
            whole_processes(fuse, specimen, twin, options.count)
            one_client(fuse, specimen, options.count)
            if not options.syntax_only:
                fuse.index()
                many_clients(fuse, specimen, options.count / 2)
                at_rest(fuse)
            if options.build:
                builds(fuse, specimen, options.build, options.rounds)


if __name__ == "__main__":
    main()
