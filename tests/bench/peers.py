"""The other programs that are timed beside ours. Each is left out where it is not installed."""

import os
import shutil
import subprocess
import time
from collections.abc import Mapping, Sequence
from pathlib import Path

QUIET_CODEGRAPH = {
    "DO_NOT_TRACK": "1",
    "CODEGRAPH_TELEMETRY": "0",
    "CODEGRAPH_NO_UPDATE_CHECK": "1",
    "CODEGRAPH_NO_DOWNLOAD": "1",
    "CODEGRAPH_NO_DAEMON": "1",
}


def timed(
    command: Sequence[str | Path], folder: Path, environment: Mapping[str, str] | None = None, stdin: str = ""
) -> float:
    """The milliseconds of a whole process, which must succeed."""
    began = time.perf_counter()
    done = subprocess.run(command, cwd=folder, env=environment, input=stdin.encode(), capture_output=True, check=False)
    spent = (time.perf_counter() - began) * 1000
    if done.returncode != 0:
        raise SystemExit(
            f"{' '.join(map(str, command))} failed:\n{(done.stdout + done.stderr)[-2000:].decode(errors='replace')}"
        )
    return spent


def ripgrep(root: Path, word: str) -> float | None:
    program = shutil.which("rg")
    return timed([program, "-w", word, "."], root) if program else None


def codegraph(root: Path, *arguments: str) -> float | None:
    program = shutil.which("codegraph")
    return timed([program, *arguments], root, {**os.environ, **QUIET_CODEGRAPH}) if program else None


def cold_codegraph(root: Path) -> float | None:
    shutil.rmtree(root / ".codegraph", ignore_errors=True)
    return codegraph(root, "init", "--yes")


def bare_parsing(binaries: Path, root: Path) -> float | None:
    program = binaries.resolve() / "examples" / "bare-parse"
    paths = "\n".join(str(path) for path in root.rglob("*.cs") if path.is_file())
    return timed([program], root, stdin=paths) if program.is_file() else None
