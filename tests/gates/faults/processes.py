"""The processes that this suite started, however far removed, and what they use."""

import ctypes
import os
import signal
from contextlib import suppress
from pathlib import Path

_PR_SET_CHILD_SUBREAPER = 36


def adopt_orphans() -> None:
    """A detached daemon, and whatever outlives one, then stays among this process's descendants."""
    if ctypes.CDLL(None, use_errno=True).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) != 0:
        raise OSError(ctypes.get_errno(), "orphans cannot be adopted")


def _living_parent(pid: int) -> int | None:
    """None for a process that has ended."""
    try:
        state, parent = Path(f"/proc/{pid}/stat").read_bytes().rpartition(b")")[2].split()[:2]
    except OSError:
        return None
    return None if state in b"ZX" else int(parent)


def is_running(pid: int) -> bool:
    return _living_parent(pid) is not None


def descendants(root: int) -> list[int]:
    parents = {int(name): _living_parent(int(name)) for name in os.listdir("/proc") if name.isdigit()}
    found = [root]
    for known in found:
        found.extend(pid for pid, parent in parents.items() if parent == known)
    return found[1:]


def command_line(pid: int) -> str:
    try:
        return Path(f"/proc/{pid}/cmdline").read_bytes().replace(b"\0", b" ").decode(errors="replace")
    except OSError:
        return ""


def kill(pid: int) -> None:
    with suppress(ProcessLookupError):
        os.kill(pid, signal.SIGKILL)


def status(pid: int, field: str) -> int:
    """A number from the kernel's account of a process; sizes are in kB."""
    rows = (line.split() for line in Path(f"/proc/{pid}/status").read_text().splitlines())
    return next(int(row[1]) for row in rows if row[0] == f"{field}:")


def descriptors(pid: int) -> int:
    return len(os.listdir(f"/proc/{pid}/fd"))
