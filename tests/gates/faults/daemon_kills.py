"""kill -9 of the daemon, while clients ask and leave sessions, and while `apply` writes a set of files."""

import random
import time
from argparse import Namespace
from collections import Counter

from . import processes
from .deposits import Deposits
from .load import load, require_fresh_answer, require_true_wiring
from .rig import Rig, require, require_ended, sample, wait_until

FILES_IN_A_SET = 60

# A text by its path.
Files = dict[str, str]


def generation(number: int) -> Files:
    """From one to the next, a third of the files are deleted and created in another folder, and the others change."""
    folders = ["set/a", "set/b", f"set/moved{number % 2}"]
    text = "class Set{0}x{1} {{ }}\n" + "// filler\n" * 200
    return {f"{folders[at % 3]}/F{at:02}.cs": text.format(number, at) for at in range(FILES_IN_A_SET)}


def on_disk(rig: Rig) -> Files:
    files = (path for path in (rig.workspace / "set").rglob("*") if path.is_file())
    return {path.relative_to(rig.workspace).as_posix(): path.read_text() for path in files}


def kill_while_applying(rig: Rig, before: Files, after: Files, chance: random.Random) -> str:
    """Tells what state the kill left the files in."""
    edits = [{"file": path, "content": text} for path, text in after.items()]
    edit_id = rig.propose([*edits, *({"file": path, "delete": True} for path in before if path not in after)])["editId"]
    daemon, witness = rig.daemon_pid(), chance.choice([path for path in before if path in after])
    unchanged = (rig.workspace / witness).stat().st_ino
    with rig.start("apply", "--write", "--edit-id", edit_id) as client:
        if chance.random() < 0.5:
            time.sleep(chance.uniform(0, 0.2))
        else:
            # The renames take about a millisecond, which chance alone would hardly ever hit.
            while (rig.workspace / witness).stat().st_ino == unchanged and client.poll() is None:
                pass
        processes.kill(daemon)
        # Or it would start another daemon, and mend the files before they are looked at.
        client.kill()
    require_ended([daemon])

    left = on_disk(rig)
    for path in {*before, *after}:
        require(left.get(path) in (before.get(path), after.get(path)), f"{path} is neither its old nor its new self")
    indexed, recovered = rig.declared("Set"), on_disk(rig)
    require(recovered in ([after] if client.returncode == 0 else [before, after]), "a half-applied set was left")
    require(indexed == {path: text.split()[1] for path, text in recovered.items()}, "the index differs from the files")
    rig.ask("apply", "--write", "--edit-id", edit_id)
    require(on_disk(rig) == after, "the edit was not written the second time")
    if left in (before, after):
        return "before or after the writing"
    return "while staging" if before.items() <= left.items() else "with a set half applied"


def kill_under_load(rig: Rig, name: str, chance: random.Random) -> Deposits:
    deposits, daemon = Deposits(), rig.daemon_pid()
    with load(
        lambda number: deposits.add_session(rig, f"{name}.{number}"),
        lambda number: deposits.add_edit(rig, f"{name}.{number}"),
        lambda number: require_fresh_answer(rig, number),
        lambda _: require_true_wiring(rig),
    ):
        time.sleep(chance.uniform(0, 0.3))
        if chance.random() < 0.5:
            deposits.add(rig, name)
        started = processes.descendants(daemon)
        processes.kill(daemon)
        require_ended([daemon, *started])
    deposits.require_kept(rig)
    require(not rig.notes(), f"a kill damaged a store: {rig.notes()}")
    # The store would otherwise reach its capacity, and rightly forget.
    rig.ask("session", "reset")
    return deposits


def kill_while_starting(rig: Rig, chance: random.Random) -> None:
    deposits = Deposits()
    deposits.add(rig, str(chance.random()))
    rig.stop()
    with rig.start("status") as client:
        require(wait_until(lambda: processes.descendants(client.pid) or client.poll() is not None), "no daemon began")
        daemons = processes.descendants(client.pid)
        time.sleep(chance.uniform(0, 0.02))
        processes.kill(daemons[0] if daemons else rig.daemon_pid())
        require(client.wait() == 0, "the client did not start another daemon")
    deposits.require_kept(rig)


def run(options: Namespace, chance: random.Random) -> str:
    moments: Counter[str] = Counter()
    acknowledged = applied = 0
    with sample(options.bin) as rig:
        for path, text in generation(0).items():
            rig.write(path, text)
        for number in range(options.daemon_kills):
            if number % 5 in (0, 2):
                applied += 1
                moments[kill_while_applying(rig, generation(applied - 1), generation(applied), chance)] += 1
            elif number % 10 == 4:
                kill_while_starting(rig, chance)
                moments["at its start"] += 1
            else:
                deposits = kill_under_load(rig, f"round{number}", chance)
                acknowledged += len(deposits.sessions) + len(deposits.edit_ids)
                moments["among four clients"] += 1
    listed = ", ".join(f"{count} {moment}" for moment, count in moments.most_common())
    return f"{options.daemon_kills} kills: {listed}; {acknowledged} sessions and edits kept"
