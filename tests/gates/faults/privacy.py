"""A second local user against the suite's own daemon."""

import os
import random
import subprocess
from argparse import Namespace
from dataclasses import replace

from .deposits import Deposits
from .rig import NOBODY, Unavailable, as_user, require, sample, wait_until

STRANGER = NOBODY - 1


def run(options: Namespace, _: random.Random) -> str:
    if os.geteuid() != 0:
        raise Unavailable("only root can act as two users")
    with sample(options.bin) as rig:
        # The daemon must not rely on its user's mask.
        mask = os.umask(0)
        try:
            owner = rig.unprivileged()
            Deposits().add(owner, "private")
        finally:
            os.umask(mask)
        daemon = owner.daemon_pid()
        owner.home.chmod(0o755)

        def can_read(path: object) -> bool:
            return subprocess.run([*as_user(STRANGER), "test", "-r", str(path)], check=False).returncode == 0

        require(can_read(owner.home) and can_read(owner.program), "the second user is kept out by the suite itself")
        paths = list(owner.home.rglob("*"))
        readable = [path for path in paths if can_read(path)]
        require(not readable, f"another user can read {readable}")

        # Root passes every permission, and so meets the check of the peer's user.
        for stranger in (replace(owner, wrapper=as_user(STRANGER)), replace(owner, wrapper=())):
            for command in (["session", "list"], ["daemon", "stop"]):
                done = stranger.run(*command)
                require(done.returncode != 0 and "not this user's" in done.stderr, f"another user got: {done}")
        log = owner.home / "logs/fused.log"
        require(wait_until(lambda: "refused a connection" in log.read_text(), 30), "the daemon let root connect")
        require(owner.daemon_pid() == daemon, "another user stopped the daemon")
        owner.stop()
    return f"none of {len(paths)} paths can be read, and neither another user nor root can connect"
