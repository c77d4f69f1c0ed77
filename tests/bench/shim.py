"""One MCP connection, with every call timed."""

import json
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from tests.harness import Fuse, Json


@dataclass(frozen=True)
class Reply:
    text: str
    milliseconds: float


@dataclass(frozen=True)
class Shim:
    process: "subprocess.Popen[str]"

    def send(self, message: Json) -> None:
        print(json.dumps({"jsonrpc": "2.0", **message}), file=self.process.stdin, flush=True)

    def request(self, method: str, parameters: Json) -> tuple[Json, float]:
        assert self.process.stdout
        began = time.perf_counter()
        self.send({"id": 1, "method": method, "params": parameters})
        line = self.process.stdout.readline()
        spent = (time.perf_counter() - began) * 1000
        result: Json = json.loads(line).get("result", {"isError": True})
        if result.get("isError"):
            raise SystemExit(line)
        return result, spent

    def call(self, tool: str, **arguments: object) -> Reply:
        result, spent = self.request("tools/call", {"name": tool, "arguments": arguments})
        return Reply(result["content"][0]["text"], spent)


@contextmanager
def connect(fuse: Fuse) -> Iterator[Shim]:
    program, pipe = fuse.program.with_name("fuse-mcp"), subprocess.PIPE
    with subprocess.Popen(
        [program], cwd=fuse.workspace, env=fuse.environment, stdin=pipe, stdout=pipe, text=True
    ) as process:
        shim, client = Shim(process), {"name": "benchmark", "version": "1"}
        shim.request("initialize", {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client})
        shim.send({"method": "notifications/initialized"})
        yield shim
