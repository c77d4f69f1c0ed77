"""No room left for the daemon's folders, or for the workspace. Runs in a namespace, whose mounts end with it."""

import errno
import random
import subprocess
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from . import processes
from .deposits import Deposits
from .load import require_fresh_answer, require_true_wiring
from .rig import Rig, require, require_ended, sample


@contextmanager
def small_disk(folder: Path) -> Iterator[None]:
    folder.mkdir()
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=8m", "tmpfs", folder], check=True)
    try:
        yield
    finally:
        subprocess.run(["umount", "--lazy", folder], check=True)


@contextmanager
def filled(folder: Path, *, spare_bytes: int = 0) -> Iterator[None]:
    filler = folder / "filler"
    with filler.open("wb", buffering=0) as file:
        try:
            while True:
                file.write(bytes(1 << 16))
        except OSError as error:
            if error.errno != errno.ENOSPC:
                raise
        file.truncate(file.tell() - spare_bytes)
    yield
    filler.unlink()


def require_no_write(rig: Rig) -> None:
    names = [f"disk/{name}.cs" for name in "ABC"]
    for name in names:
        rig.write(name, "// old")
    before = sorted((rig.workspace / "disk").iterdir())
    edit_id = rig.propose([{"file": name, "content": "// new\n" * 10_000} for name in names])["editId"]
    refusal = rig.run("apply", "--write", "--edit-id", edit_id).stderr
    require("No space left" in refusal and "no file was changed" in refusal, f"apply said: {refusal}")
    require(all((rig.workspace / name).read_text() == "// old" for name in names), "a file was changed")
    require(sorted((rig.workspace / "disk").iterdir()) == before, "a staged file was left")


def require_service_without_room(rig: Rig, name: str) -> None:
    unsaved = Deposits()
    for number in range(30):
        require_fresh_answer(rig, number)
        unsaved.add(rig, f"{name}{number}")
    require_no_write(rig)
    require_true_wiring(rig)
    unsaved.require_kept(rig)
    notes = rig.notes()
    require("until the daemon ends" in notes and "space" in notes, f"{name}, and doctor says: {notes}")


def run(options: Namespace, _: random.Random) -> str:
    with sample(options.bin) as rig, small_disk(rig.home), small_disk(rig.workspace / "disk"):
        # The first file is staged, and the second finds no room.
        with filled(rig.workspace / "disk", spare_bytes=100_000):
            require_no_write(rig)
        saved = Deposits()
        for ending in ("stopped", "killed"):
            saved.add(rig, ending)
            with filled(rig.home):
                require_service_without_room(rig, f"filled before it was {ending}")
                daemon = rig.daemon_pid()
                if ending == "killed":
                    processes.kill(daemon)
                else:
                    rig.stop()
                require_ended([daemon])
                with filled(rig.home / "run"):
                    require_service_without_room(rig, f"started full after it was {ending}")
                    rig.stop()
            saved.require_kept(rig)
            require(not rig.notes(), f"there is room again, and doctor says: {rig.notes()}")
        rig.stop()
    return "full under a running daemon, at its start, and during an apply"
