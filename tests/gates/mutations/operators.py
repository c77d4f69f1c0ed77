"""Seeded edits that apply to any member, knowing nothing of what the fixture means."""

import random
import re
from collections.abc import Callable, Sequence
from pathlib import PurePosixPath
from typing import TypeVar

from tests.harness import code_only

from .outline import Declaration, declarations
from .trees import Tree, changed, editable

T = TypeVar("T")

TYPES = ["int", "long", "decimal", "string", "string?", "bool", "object", "byte", "Money", "Entry", "Account", "var"]
STATEMENT = r"(?m)^ {8,}[a-zA-Z_(].*;\n"
ACCESS = r"\b(public|internal|private|protected) "


class NoSiteError(Exception):
    """The chosen file has nothing that the operator applies to."""


class Site:
    """One file of a tree, chosen in proportion to its size."""

    def __init__(self, tree: Tree, rng: random.Random) -> None:
        paths = editable(tree)
        self.tree = tree
        self.rng = rng
        self.path = rng.choices(paths, [len(tree[path]) for path in paths])[0]
        self.text = tree[self.path]
        self.code = code_only(self.text)
        self.fresh = f"Extra{rng.randrange(1000)}"

    def pick(self, options: Sequence[T]) -> T:
        if not options:
            raise NoSiteError
        return self.rng.choice(options)

    def find(self, pattern: str, within: str | None = None) -> re.Match[str]:
        return self.pick(list(re.finditer(pattern, within or self.code)))

    def members(self) -> list[Declaration]:
        return [one for one in declarations(self.text) if self.text[one.start] == " " and one.name]

    def type(self) -> Declaration:
        return self.pick([one for one in declarations(self.text) if one.is_type])

    def signatures(self) -> str:
        """The file with everything but its signatures blanked."""
        kept = [" "] * len(self.code)
        for one in declarations(self.text):
            kept[one.head : one.body] = self.code[one.head : one.body]
        return "".join(kept)

    def splice(self, start: int, end: int, text: str) -> Tree:
        return changed(self.tree, {self.path: self.text[:start] + text + self.text[end:]})

    def add_member(self, text: str) -> Tree:
        at = self.type().end - 1
        return self.splice(at, at, f"\n{text}\n")

    def add_file(self, name: str, text: str) -> Tree:
        namespace = self.find(r"namespace [\w.]+;")[0]
        # No project would compile a new file beside the linked one.
        folder = PurePosixPath(self.path).parent if self.path.startswith("src/") else "src/Ledger.Core"
        return changed(self.tree, {f"{folder}/{name}.cs": f"{namespace}\n\n{text}\n"})


Operator = Callable[[Site], Tree]


def rewrite(pattern: str, *templates: str, view: Callable[[Site], str] = lambda site: site.code) -> Operator:
    """Replaces one match. In a template, MATCH is the matched text and FRESH a new name."""

    def operator(site: Site) -> Tree:
        start, end = site.find(pattern, view(site)).span()
        text = site.pick(templates).replace("FRESH", site.fresh).replace("MATCH", site.text[start:end])
        return site.splice(start, end, text)

    return operator


def in_signature(pattern: str, *templates: str) -> Operator:
    return rewrite(pattern, *templates, view=Site.signatures)


def in_text(pattern: str, *templates: str) -> Operator:
    return rewrite(pattern, *templates, view=lambda site: site.text)


def swap_statements(site: Site) -> Tree:
    pair = site.find(r"(?m)^(?=( {8,}\w.*;\n)( {8,}\w.*;\n))")
    return site.splice(pair.start(1), pair.end(2), site.text[slice(*pair.span(2))] + site.text[slice(*pair.span(1))])


def change_identifier(site: Site) -> Tree:
    pattern = site.pick([r"(?<=\.)[A-Z]\w+", r"(?<=[( ])[_a-z]\w+(?=[.,;)])"])
    return site.splice(*site.find(pattern).span(), site.find(pattern)[0])


def rename_declaration(site: Site) -> Tree:
    one = site.pick([one for one in declarations(site.text) if one.name])
    head = re.sub(rf"\b{one.name}\b(?! \w)", one.name + site.fresh, site.text[one.head : one.body], count=1)
    return site.splice(one.head, one.body, head)


def rename_everywhere(site: Site) -> Tree:
    name = site.pick(site.members()).name
    return changed(
        site.tree, {path: re.sub(rf"\b{name}\b", name + site.fresh, site.tree[path]) for path in editable(site.tree)}
    )


def rename_local(site: Site) -> Tree:
    name = site.find(r"\bvar (\w+)")[1]
    return site.splice(0, len(site.text), re.sub(rf"(?<![.\w]){name}\b", name + site.fresh, site.text))


def delete_member(site: Site) -> Tree:
    one = site.pick(site.members())
    return site.splice(one.start, one.end + 1, "")


def copy_member(site: Site) -> Tree:
    """Makes a duplicate, an overload or a namesake, depending on the type that it lands in."""
    one = site.pick(site.members())
    head = re.sub(r"(?<=[(,] |.\()\w+(?= \w+[,)])", site.pick(TYPES[:-1]), site.text[one.start : one.body], count=1)
    return site.add_member(head + site.text[one.body : one.end])


def move_member(site: Site) -> Tree:
    one = site.pick(site.members())
    return Site(site.splice(one.start, one.end + 1, ""), site.rng).add_member(site.text[one.start : one.end])


def reorder_member(site: Site) -> Tree:
    one, owner = site.pick(site.members()), site.type()
    if not owner.body < one.start < owner.end:
        raise NoSiteError
    rest = site.text[one.end + 1 : owner.end - 1]
    return site.splice(one.start, owner.end - 1, f"{rest}\n{site.text[one.start : one.end]}\n")


def add_member(site: Site) -> Tree:
    name, kind = site.fresh, site.pick(["int", "decimal", "bool", "string?"])
    members = [
        f"internal static {kind} {name}() => default;",
        f"internal static {kind} {name} {{ get; set; }}",
        f"private const {kind} {name} = default;",
        f"internal sealed record {name}({kind} Item);",
    ]
    return site.add_member(f"    {site.pick(members)}")


def hide_name(site: Site) -> Tree:
    """Declares a name that the file already uses, so that untouched code binds to something else."""
    name = site.find(r"(?<![.\w])[A-Z]\w+(?=[.(])")[0]
    if site.rng.random() < 0.5:
        return site.add_member(f"    internal static int {name} => 0;")
    return site.add_file(site.fresh, f"internal sealed class {name}\n{{\n}}")


def add_file(site: Site) -> Tree:
    kind = site.pick(["sealed class", "struct", "interface", "enum", "record"])
    return site.add_file(site.fresh, f"internal {kind} {site.fresh}\n{{\n}}")


def delete_file(site: Site) -> Tree:
    return changed(site.tree, {site.path: None})


def move_file(site: Site) -> Tree:
    path = PurePosixPath(site.path)
    return changed(site.tree, {site.path: None, str(path.parent / site.fresh / path.name): site.text})


_TYPE_NAME = r"\b(int|long|decimal|string|bool|void|Money|Entry|Account|Journal|Period)\b(?=[ >])"
_OPERATOR = r"(?<= )(\+|-|\*|<|>|==|&&|\?\?|\+=)(?= )"
_PARAMETERS_END = r"(?<=\w \w)\w*(?=\))"

# Edits that often break, by the category that they are reported under.
RISKY: dict[str, list[Operator]] = {
    "statements": [rewrite(STATEMENT, ""), rewrite(STATEMENT, "MATCHMATCH"), swap_statements],
    "identifiers": [change_identifier, rename_declaration, hide_name],
    "expressions": [
        rewrite(r"\b(\d+m?|true|false|null|default)\b", "0", "300", "1.5", '"text"', "null", "false"),
        rewrite(_OPERATOR, "+", "-", "*", "<", "==", "&&", "??", "="),
        rewrite(r"\bawait |\bnew |[;,)}]", ""),
    ],
    "types": [
        rewrite(r"\bvar\b", *TYPES),
        in_signature(_TYPE_NAME, *TYPES),
        in_signature(_TYPE_NAME, "MATCH?"),
        in_signature(r"\b(class|struct)\b", "class", "struct", "record", "ref struct"),
    ],
    "modifiers": [
        in_signature(ACCESS, "public ", "internal ", "private ", "protected "),
        in_signature(ACCESS, *(f"MATCH{word} " for word in ("static", "readonly", "abstract", "required", "async"))),
        in_signature(r"\b(static|readonly|sealed|partial|async|override|required|const|this|out) ", ""),
        in_signature(ACCESS, "[Obsolete] MATCH", '[Obsolete("No.", true)] MATCH'),
    ],
    "signatures": [
        in_signature(_PARAMETERS_END, "MATCH, int more", "MATCHFRESH"),
        in_signature(r", [\w<>?]+ \w+(?=\))|(?<=\()[\w<>?]+ \w+(?=\))| : \w+", ""),
        in_signature(r"(?<=\w)\(\)", "(int more)", "<TMore>()"),
    ],
    "members": [delete_member, copy_member, move_member],
    "files": [delete_file, in_text(r"(?m)^(#pragma|using|\[| +\[| +///).*\n", ""), in_signature(r"Ledger\.", "Other.")],
}

# Edits that seldom do.
GENTLE: dict[str, list[Operator]] = {
    "statements": [
        rewrite(
            STATEMENT, '        GC.KeepAlive("FRESH");\nMATCH', "        // FRESH\nMATCH", "        {\nMATCH        }\n"
        )
    ],
    "identifiers": [rename_local, rename_everywhere],
    "expressions": [rewrite(r"(?<![\w.])\d+\b(?!\.)", "(MATCH)", "6", "11"), in_text(r'(?<=")\w+(?=")', "FRESH")],
    "modifiers": [in_signature(r"\bprivate ", "internal "), in_signature(r"\b(sealed|readonly) ", "")],
    "signatures": [in_signature(_PARAMETERS_END, "MATCH, int more = 0", "MATCH, params int[] more")],
    "members": [add_member, reorder_member],
    "files": [add_file, move_file],
}
