"""Changes that mix C# with the other files of a repository. Each is made in a working tree, for git to list."""

import random
import re
import subprocess
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from tests.harness import code_only, dotnet_environment, dotnet_root

RESX = '<root><data name="Greeting"><value>Hello</value></data></root>'


class NotApplicableError(Exception):
    """The repository has no file of the kind that a change needs."""


@dataclass
class Tree:
    root: Path
    solution: Path
    rng: random.Random

    def files(self, pattern: str, under: Path | None = None) -> list[Path]:
        listed = subprocess.run(["git", "ls-files", "-z", pattern], cwd=self.root, capture_output=True, check=True)
        paths = [self.root / name for name in listed.stdout.decode().split("\0") if name]
        return [path for path in paths if under is None or path.is_relative_to(under)]

    def one(self, paths: list[Path]) -> Path:
        if not paths:
            raise NotApplicableError
        return self.rng.choice(paths)

    def projects(self) -> list[Path]:
        listed = read(self.solution).replace("\\", "/")
        return [path for path in self.files("*.csproj") if path.relative_to(self.root).as_posix() in listed]

    def project(self) -> Path:
        return self.one(self.projects())

    def owner(self, path: Path) -> Path:
        return self.one([project for project in self.projects() if path.is_relative_to(project.parent)])

    def breaks(self) -> bool:
        return self.rng.random() < 1 / 3


def read(path: Path) -> str:
    return path.read_bytes().decode("utf-8")


def write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())


def add_xml(path: Path, xml: str) -> None:
    before, _, after = (read(path) if path.exists() else "<Project></Project>").rpartition("</Project>")
    write(path, f"{before}{xml}\n</Project>{after}")


def add_class(folder: Path, members: str = "", head: str = "") -> None:
    write(folder / "Seeded.cs", f"{head}namespace Seeded\n{{\n    internal static class Added {{ {members} }}\n}}\n")


def edit_csharp(tree: Tree, project: Path) -> None:
    """Adds a statement to a method's body or, less often, renames a public method without its callers."""
    method = re.compile(r"\bpublic [\w<>\[\]?. ]+ (\w+)\([^(){};]*\)\s*\{")
    path = tree.one([path for path in tree.files("*.cs", project.parent) if method.search(code_only(read(path)))])
    text = read(path)
    found = tree.rng.choice(list(method.finditer(code_only(text))))
    at, added = (found.end(1), "Renamed") if tree.rng.random() < 1 / 4 else (found.end(), " System.GC.KeepAlive(0);")
    write(path, text[:at] + added + text[at:])


def documentation(tree: Tree) -> Path:
    path = tree.one(tree.files("*.md"))
    write(path, read(path) + "\nOne more sentence.\n")
    return tree.project()


def style_sheet(tree: Tree) -> Path:
    path = tree.one(tree.files("*.css"))
    write(path, read(path) + "\n.seeded { color: red; }\n")
    return tree.project()


def settings(tree: Tree) -> Path:
    project = tree.project()
    write(project.parent / "appsettings.Seeded.json", '{"Seeded": true' + ("" if tree.breaks() else "}"))
    return project


def project_file(tree: Tree) -> Path:
    project = tree.project()
    symbol = "OTHER" if tree.breaks() else "SEEDED"
    add_xml(project, f"<PropertyGroup><DefineConstants>$(DefineConstants);{symbol}</DefineConstants></PropertyGroup>")
    add_class(project.parent, head="#if !SEEDED\n#error not defined\n#endif\n")
    return project


def package(tree: Tree) -> Path:
    """Gives a project a package that another has, or takes one away."""
    project, reference = tree.project(), re.compile(r'<PackageReference Include="([^"]+)"[^>]*/>')
    own = list(reference.finditer(read(project)))
    if own and tree.breaks():
        write(project, read(project).replace(tree.rng.choice(own)[0], ""))
        return project
    others = [found for other in tree.projects() for found in reference.finditer(read(other))]
    new = [found[0] for found in others if f'"{found[1]}"' not in read(project)]
    if not new:
        raise NotApplicableError
    add_xml(project, f"<ItemGroup>{tree.rng.choice(new)}</ItemGroup>")
    return project


def shared_import(name: str) -> Callable[[Tree], Path]:
    def change(tree: Tree) -> Path:
        project, alias = tree.project(), "Other" if tree.breaks() else "SeededText"
        add_xml(tree.root / name, f'<ItemGroup><Using Include="System.Text" Alias="{alias}" /></ItemGroup>')
        add_class(project.parent, "internal static object Make() => new SeededText.StringBuilder();")
        return project

    return change


def editorconfig(tree: Tree) -> Path:
    project = tree.project()
    path = tree.rng.choice([tree.root, project.parent]) / ".editorconfig"
    rule = f"dotnet_diagnostic.CS0168.severity = {'error' if tree.breaks() else 'none'}"
    write(path, (read(path) if path.exists() else "") + f"\n[Seeded.cs]\n{rule}\n")
    add_class(project.parent, "internal static void Run() { int unused; }")
    return project


def additional_file(tree: Tree) -> Path:
    project = tree.project()
    add_xml(project, '<ItemGroup><AdditionalFiles Include="Seeded.txt" /></ItemGroup>')
    write(project.parent / "Seeded.txt", "words\n")
    return project


def resource(tree: Tree) -> Path:
    project = tree.project()
    write(project.parent / "Seeded.resx", RESX[:-3] if tree.breaks() else RESX)
    return project


def proto(tree: Tree) -> Path:
    path = tree.one(tree.files("*.proto"))
    fields = list(re.finditer(r"(\w+) = \d+;", read(path)))
    if not fields:
        raise NotApplicableError
    field = tree.rng.choice(fields)
    at, added = (field.end(1), "_renamed") if tree.breaks() else (field.end(), " string seeded = 99;")
    write(path, read(path)[:at] + added + read(path)[at:])
    return tree.owner(path)


def new_razor(tree: Tree) -> Path:
    beside = tree.one(tree.files("*.razor"))
    write(beside.parent / "SeededCard.razor", f"<p>@{'Absent' if tree.breaks() else 'DateTime.Now'}</p>\n")
    write(beside.parent / "SeededCard.razor.css", "p { color: red; }\n")
    return tree.owner(beside)


def deleted_razor(tree: Tree) -> Path:
    path = tree.one(tree.files("*.razor"))
    project = tree.owner(path)
    for gone in [path] if tree.breaks() else list(path.parent.glob(f"{path.name}*")):
        gone.unlink()
    return project


def new_project(tree: Tree) -> Path:
    used, added = tree.project(), tree.root / "Seeded" / "Seeded.csproj"
    framework = "<TargetFramework>net$(BundledNETCoreAppTargetFrameworkVersion)</TargetFramework>"
    reference = f'<ProjectReference Include="../{used.relative_to(tree.root).as_posix()}" />'
    groups = f"<PropertyGroup>{framework}</PropertyGroup><ItemGroup>{reference}</ItemGroup>"
    write(added, f'<Project Sdk="Microsoft.NET.Sdk">{groups}</Project>')
    add_class(added.parent, "internal static int Get() => Absent;" if tree.breaks() else "")
    command: list[str | Path] = [dotnet_root() / "dotnet", "sln", tree.solution, "add", added]
    subprocess.run(command, env=dotnet_environment(), capture_output=True, check=True)
    return used


# Each gives the project in which C# is then edited too.
KINDS: dict[str, Callable[[Tree], Path]] = {
    "markdown": documentation,
    "css": style_sheet,
    "json": settings,
    "csproj": project_file,
    "package": package,
    "props": shared_import("Directory.Build.props"),
    "targets": shared_import("Directory.Build.targets"),
    "editorconfig": editorconfig,
    "additional file": additional_file,
    "resx": resource,
    "proto": proto,
    "new razor": new_razor,
    "deleted razor": deleted_razor,
    "new project": new_project,
}
