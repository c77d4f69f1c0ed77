"""Says what the real compiler makes of a tree, with the arguments of a real build. Shares nothing with Fuse."""

import json
import re
import shutil
import subprocess
import uuid
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from tests.harness import dotnet_environment, dotnet_root

from .trees import Folder, Tree, digest

_ERROR = re.compile(r"^(?:(.*?)(?:\([\d,]+\))? ?: )?error (\w+): (.*?)(?: \[[^\[]*proj[^\[]*\])?$", re.MULTILINE)

# A build on one node compiles in dependency order, so the log is in that order too.
_CAPTURE = """<Project>
  <Target Name="CaptureArguments" AfterTargets="CoreCompile" Condition="'@(CscCommandLineArgs)' != ''">
    <WriteLinesToFile File="$(ArgumentLog)"
                      Lines="#target;$(MSBuildProjectDirectory);$(TargetRefPath);@(CscCommandLineArgs)" />
  </Target>
</Project>
"""


class Error(NamedTuple):
    """Has no position, so that it stays the same error when lines above it move."""

    id: str
    file: str
    message: str


@dataclass(frozen=True)
class Target:
    project: Path
    reference_assembly: Path  # Where downstream projects look for it.
    options: list[str]
    fixed_sources: list[str]  # Linked and build-written files: those that no wildcard finds.


def _read_targets(log: Path) -> list[Target]:
    targets = []
    for block in log.read_text("utf-8-sig").split("#target\n")[1:]:
        project, reference_assembly, *arguments = block.splitlines()
        sources = [one for one in arguments if one.strip('"').endswith(".cs") and not re.match(r"/\w+:", one)]
        options = [one for one in arguments if one not in sources and one != "/noconfig"]
        fixed = [one.strip('"') for one in sources if one.strip('"').startswith(("..", "obj", "/"))]
        targets.append(Target(Path(project), Path(reference_assembly), options, fixed))
    return targets


class Judge:
    def __init__(self, fixture: Tree, scratch: Path, cache: Path) -> None:
        self._fixture = fixture
        self._scratch = scratch
        self._cache = cache
        # csc overwrites the outputs by which MSBuild tells what is up to date, so each has its own copy.
        self._compiled = Folder(scratch / "csc")
        self._built = Folder(scratch / "build")
        self._outcomes: dict[str, tuple[list[Error], bytes]] = {}
        self._pipe = f"ledger-{uuid.uuid4().hex[:12]}"
        self._server_used = False
        self._environment = {**dotnet_environment(), "DOTNET_gcServer": "0", "DOTNET_TieredPGO": "0"}
        self.sdk = self._dotnet(scratch, "--version").stdout.strip()
        self._roslyn = dotnet_root() / "sdk" / self.sdk / "Roslyn" / "bincore"
        cache.mkdir(parents=True, exist_ok=True)

    def compile(self, tree: Tree) -> list[Error]:
        """The errors of the first target that fails."""
        return self._cached("csc", tree, self._compile)

    def build(self, tree: Tree) -> list[Error]:
        """The errors of `dotnet build`."""
        return self._cached("build", tree, lambda tree: self._build(self._built, tree))

    def close(self) -> None:
        if self._server_used:
            self._dotnet(self._scratch, str(self._roslyn / "VBCSCompiler.dll"), f"-pipename:{self._pipe}", "-shutdown")

    def _cached(self, kind: str, tree: Tree, decide: Callable[[Tree], list[Error]]) -> list[Error]:
        path = self._cache / f"{kind}-{digest(self.sdk, tree)}.json"
        if not path.exists():
            self._server_used = True
            draft = path.with_suffix(f".{self._pipe}")
            draft.write_text(json.dumps(decide(tree)), "utf-8")
            draft.replace(path)
        return [Error(*fields) for fields in json.loads(path.read_text("utf-8"))]

    def _dotnet(self, folder: Path, *arguments: str) -> subprocess.CompletedProcess[str]:
        command = [*(["nice"] if shutil.which("nice") else []), str(dotnet_root() / "dotnet"), *arguments]
        return subprocess.run(
            command, cwd=folder, env=self._environment, capture_output=True, encoding="utf-8", check=False
        )

    def _errors(self, done: subprocess.CompletedProcess[str], root: Path) -> list[Error]:
        found = _ERROR.findall(done.stdout.replace(f"{root}/", ""))
        if bool(found) != (done.returncode != 0):
            raise RuntimeError(f"The judge failed with status {done.returncode}:\n{done.stdout}{done.stderr}")
        return sorted({Error(code, file, message) for file, code, message in found})

    def _build(self, folder: Folder, tree: Tree, *options: str) -> list[Error]:
        restore = ["--no-restore"] if folder.root.exists() else []
        folder.show(tree)
        quiet = ["-m:1", "-nodeReuse:false", "-v:q", "-tl:off", f"-p:SharedCompilationId={self._pipe}"]
        return self._errors(self._dotnet(folder.root, "build", *restore, *quiet, *options), folder.root)

    @cached_property
    def _targets(self) -> list[Target]:
        capture, log = self._scratch / "capture.targets", self._scratch / "arguments.log"
        capture.write_text(_CAPTURE, "utf-8")
        options = ["ProvideCommandLineArgs=true", f"CustomAfterMicrosoftCommonTargets={capture}", f"ArgumentLog={log}"]
        if errors := self._build(self._compiled, self._fixture, *(f"-p:{option}" for option in options)):
            raise RuntimeError(f"The fixture does not build: {errors}")
        return [target for target in _read_targets(log) if target.project.name != "Ledger.Generators"]

    def _compile(self, tree: Tree) -> list[Error]:
        targets, root = self._targets, self._compiled.root
        self._compiled.show(tree)
        references: dict[str, str] = {}
        for target in targets:
            paths = [root / name for name in sorted(tree) if name.endswith(".cs")]
            sources = [path for path in paths if path.is_relative_to(target.project)]
            sources += [(target.project / name).resolve() for name in target.fixed_sources]
            # A target is compiled again only when its sources, or the reference assemblies that it reads, are new.
            key = digest(
                target.options,
                [(str(path), path.read_text("utf-8") if path.exists() else None) for path in sources],
                [image for path, image in references.items() if any(path in option for option in target.options)],
            )
            if key not in self._outcomes:
                self._outcomes[key] = self._csc(target, sources)
            errors, image = self._outcomes[key]
            if errors:
                return errors
            target.reference_assembly.write_bytes(image)
            references[str(target.reference_assembly)] = digest(image.hex())
        return []

    def _csc(self, target: Target, sources: list[Path]) -> tuple[list[Error], bytes]:
        response = self._scratch / "csc.rsp"
        response.write_text("\n".join([*target.options, *(f'"{path}"' for path in sources)]), "utf-8")
        server = [f"-shared:{self._pipe}", "-keepalive:300"]
        done = self._dotnet(target.project, str(self._roslyn / "csc.dll"), "-noconfig", *server, f"@{response}")
        if errors := self._errors(done, self._compiled.root):
            return errors, b""
        written = next(one for one in target.options if one.startswith("/refout:")).removeprefix("/refout:")
        return [], (target.project / written.strip('"')).read_bytes()
