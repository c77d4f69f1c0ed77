"""Both stores truncated, garbled, deleted, read-only and from a newer version."""

import random
import shutil
import subprocess
from argparse import Namespace
from collections.abc import Callable
from pathlib import Path

from .deposits import Deposits
from .load import require_fresh_answer, require_true_wiring
from .rig import Rig, require, sample

STORES = ("sessions", "cache/derived")


def any_file(store: Path, chance: random.Random) -> Path:
    """Mostly one that holds data."""
    files = sorted(path for path in store.rglob("*") if path.is_file() and path.stat().st_size > 0)
    return chance.choice([*files, *[file for file in files if file.name == "db"] * len(files)])


def truncate(store: Path, chance: random.Random) -> None:
    file = any_file(store, chance)
    file.write_bytes(file.read_bytes()[: chance.randrange(len(file.read_bytes().rstrip(b"\0")) or 1)])


def garble(store: Path, chance: random.Random) -> None:
    file = any_file(store, chance)
    content = bytearray(file.read_bytes())
    at, length = chance.randrange(len(content.rstrip(b"\0")) or 1), chance.choice([1, 16, 4096])
    content[at : at + length] = bytes(byte ^ chance.randrange(128, 256) for byte in content[at : at + length])
    file.write_bytes(content)


def delete_a_file(store: Path, chance: random.Random) -> None:
    any_file(store, chance).unlink()


def contents(store: Path) -> dict[Path, bytes]:
    return {path: path.read_bytes() for path in store.rglob("*") if path.is_file()}


def stopped_with_deposits(rig: Rig) -> Deposits:
    """From new stores, over two runs of the daemon, so that the index has a snapshot as well as a log."""
    rig.stop()
    shutil.rmtree(rig.home, ignore_errors=True)
    deposits = Deposits()
    for name in ("first", "second"):
        for number in range(3):
            deposits.add(rig, f"{name}{number}")
        rig.stop()
    return deposits


def require_service(rig: Rig) -> Deposits:
    require_true_wiring(rig)
    require_fresh_answer(rig, 0)
    deposits = Deposits()
    deposits.add(rig, "afterwards")
    deposits.require_kept(rig)
    return deposits


def damage(rig: Rig, harm: Callable[[Path, random.Random], None], chance: random.Random) -> bool:
    """Tells whether a record had to be set aside."""
    deposits = stopped_with_deposits(rig)
    for store in STORES:
        harm(rig.home / store, chance)
    lost, is_set_aside = deposits.lost(rig), "set aside" in rig.notes()
    require(len(lost) <= 1, f"{harm.__name__}: one file's damage cost {len(lost)} sessions and edits")
    # A record that is deleted looks like one that was reset.
    require(is_set_aside or not lost or harm is delete_a_file, f"{harm.__name__}: {lost} went without a word")
    require(is_set_aside == any(rig.home.glob("sessions/*/*/*.unreadable")), f"{harm.__name__}: doctor is wrong")
    later = require_service(rig)
    rig.stop()
    later.require_kept(rig)
    return is_set_aside


def delete(rig: Rig) -> None:
    deposits = stopped_with_deposits(rig)
    shutil.rmtree(rig.home / "cache")
    deposits.require_kept(rig)
    for store in STORES:
        shutil.rmtree(rig.home / store)
    require_service(rig)
    rig.stop()
    require_service(rig)


def from_a_newer_version(rig: Rig) -> None:
    deposits, marker = stopped_with_deposits(rig), rig.home / "sessions/format"
    own = marker.read_text()
    marker.write_text("99")
    settings = rig.home / "cache/derived/conf"
    settings.write_bytes(settings.read_bytes().replace(b"version: 0.", b"version: 9."))
    before = contents(marker.parent)
    require_service(rig)
    require("newer Fuse" in rig.notes(), "doctor does not report a newer store")
    rig.stop()
    require(contents(marker.parent) == before, "a newer store was changed")
    marker.write_text(own)
    deposits.require_kept(rig)


def read_only(rig: Rig) -> None:
    deposits, stores = stopped_with_deposits(rig), [rig.home / store for store in STORES]
    subprocess.run(["chmod", "-R", "a-w", *stores], check=True)
    require_service(rig)
    notes = rig.notes()
    require("until the daemon ends" in notes and "nothing is stored" in notes, f"read-only, and doctor says: {notes}")
    rig.stop()
    subprocess.run(["chmod", "-R", "u+w", *stores], check=True)
    deposits.require_kept(rig)


def run(options: Namespace, chance: random.Random) -> str:
    harms = [truncate, garble, delete_a_file]
    with sample(options.bin) as rig:
        set_aside = sum(damage(rig, harms[number % len(harms)], chance) for number in range(options.damages))
        delete(rig)
        from_a_newer_version(rig)
        rig.stop()
        shutil.rmtree(rig.home)
        unprivileged = rig.unprivileged()
        read_only(unprivileged)
        unprivileged.stop()
    return (
        f"{options.damages} damages, {set_aside} of them set aside and the others harmless; deleted; newer; read-only"
    )
