"""A private daemon on a copy of the sample, and the means to hold it to what it promises."""

import json
import os
import shutil
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from tests.harness import REPOSITORY, Fuse, Json, dotnet_environment

from . import processes

# It only keeps a hang from lasting for ever.
PATIENCE_SECONDS = 300
NOBODY = 65534


class Broken(Exception):
    """A promise was not kept."""


class Unavailable(Exception):
    """This machine cannot stage the fault."""


def require(holds: object, otherwise: str) -> None:
    if not holds:
        raise Broken(otherwise)


def wait_until(holds: Callable[[], object], seconds: float = PATIENCE_SECONDS) -> bool:
    deadline = time.monotonic() + seconds
    while not holds():
        if time.monotonic() > deadline:
            return False
        time.sleep(0.005)
    return True


def require_ended(pids: Sequence[int]) -> None:
    """Sooner than an orphaned compiler or MSBuild would finish by itself."""
    wait_until(lambda: not any(map(processes.is_running, pids)), seconds=5)
    orphans = [processes.command_line(pid) for pid in pids if processes.is_running(pid)]
    require(not orphans, f"orphaned: {orphans}")


def as_user(user: int) -> tuple[str, ...]:
    return ("setpriv", f"--reuid={user}", f"--regid={user}", "--clear-groups")


@dataclass(frozen=True)
class Rig(Fuse):
    # A command that fusectl, and so any daemon that it starts, runs under.
    wrapper: tuple[str, ...] = ()
    patience: float = PATIENCE_SECONDS

    @property
    def home(self) -> Path:
        return Path(self.environment["FUSE_HOME"])

    def with_home(self, home: Path) -> "Rig":
        return replace(self, environment={**self.environment, "FUSE_HOME": str(home)})

    def start(self, *arguments: str) -> subprocess.Popen[str]:
        return subprocess.Popen(
            [*self.wrapper, self.program, *arguments],
            cwd=self.workspace,
            env=self.environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
        )

    def run(self, *arguments: str, stdin: str = "") -> subprocess.CompletedProcess[str]:
        with self.start(*arguments) as client:
            try:
                out, err = client.communicate(stdin, timeout=self.patience)
            except subprocess.TimeoutExpired:
                client.kill()
                raise Broken(f"no answer in {self.patience} s to {' '.join(arguments)[:200]}") from None
        return subprocess.CompletedProcess(arguments, client.returncode, out, err)

    def ask(self, *arguments: str, stdin: str = "") -> Json:
        done = self.run("--json", *arguments, stdin=stdin)
        answer: Json = json.loads(done.stdout or "{}")
        require(answer and "error" not in answer, f"{' '.join(arguments)[:200]}: {done.stdout}{done.stderr}")
        return answer

    def propose(self, edits: Sequence[Json]) -> Json:
        return self.ask("check", "--edits", "-", stdin=json.dumps(edits))

    def declared(self, prefix: str) -> dict[str, str]:
        """The symbols whose names begin so, by the path of their file."""
        matches = self.ask("find", prefix, "--kind", "symbol", "--limit", "0")["matches"]
        return {match["path"]: match["name"] for match in matches if match["name"].startswith(prefix)}

    def notes(self) -> str:
        return "\n".join(self.ask("doctor")["notes"])

    def daemon_pid(self) -> int:
        return int(self.ask("daemon", "start")["pid"])

    def stop(self) -> None:
        self.ask("daemon", "stop")

    def write(self, path: str, text: str) -> None:
        (self.workspace / path).parent.mkdir(parents=True, exist_ok=True)
        (self.workspace / path).write_text(text)

    def git(self, *arguments: str) -> str:
        identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"]
        command = ["git", *identity, "-c", "gc.auto=0", "-c", "maintenance.auto=false", *arguments]
        return subprocess.run(command, cwd=self.workspace, check=True, stdout=subprocess.PIPE, text=True).stdout

    def commit(self) -> None:
        self.git("add", "--all")
        self.git("commit", "--quiet", "--message", "change")

    def unprivileged(self) -> "Rig":
        """Root ignores permissions, so it hands the rig to a user who cannot."""
        if os.geteuid() != 0:
            return self
        scratch = self.workspace.parent
        for name in ("fusectl", "fused"):
            shutil.copy(self.program.with_name(name), scratch)
        subprocess.run(["chown", "-R", f"{NOBODY}:{NOBODY}", scratch], check=True)
        scratch.chmod(0o755)
        environment = {**self.environment, "HOME": str(scratch / "user")}
        return Rig(scratch / "fusectl", self.workspace, environment, as_user(NOBODY))


@contextmanager
def sample(binaries: Path, *, compiler: bool = False) -> Iterator[Rig]:
    """Afterwards no process may be left, once those that the scenario did not stop itself are stopped."""
    with tempfile.TemporaryDirectory(prefix="fuse-", ignore_cleanup_errors=True) as folder:
        scratch = Path(folder).resolve()
        unbuilt = shutil.ignore_patterns("bin", "obj")
        shutil.copytree(REPOSITORY / "tests/fixtures/shop", scratch / "shop", ignore=unbuilt)
        environment = dotnet_environment() if compiler else {**os.environ, "FUSE_COMPILER": "off"}
        rig = Rig(binaries.resolve() / "fusectl", scratch / "shop", environment).with_home(scratch / "home")
        rig.git("init", "--quiet", "--initial-branch", "main")
        rig.commit()
        try:
            yield rig
            rig.stop()
            require_ended(processes.descendants(os.getpid()))
        finally:
            for pid in processes.descendants(os.getpid()):
                processes.kill(pid)
