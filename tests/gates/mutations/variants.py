"""A notation for edits that are written for the fixture: quote some code, and say what may stand in its place."""

from dataclasses import dataclass

from .trees import Tree, changed, editable


@dataclass(frozen=True)
class Variant:
    old: str
    new: str

    def apply(self, tree: Tree) -> Tree | None:
        """None unless the quotation occurs exactly once in the whole tree."""
        holders = [path for path in editable(tree) for _ in range(tree[path].count(self.old))]
        if len(holders) != 1:
            return None
        return changed(tree, {holders[0]: tree[holders[0]].replace(self.old, self.new)})


@dataclass(frozen=True)
class Family:
    name: str
    # Both are candidates: one on which the judge rules otherwise is passed over.
    breaking: list[Variant]
    harmless: list[Variant]
    # The error that shows the miss. Without one, it is any error in a file that the edit leaves alone.
    error: str | None = None


def swap(old: str, *news: str) -> list[Variant]:
    return [Variant(old, new) for new in news]


def fill(old: str, template: str, *values: str) -> list[Variant]:
    """Each value stands for `$` in the template, and the quotation for `@`."""
    return swap(old, *(template.replace("$", value).replace("@", old) for value in values))


def spoil(head: str) -> list[Variant]:
    """Ways to take a public member from those who use it, without touching its name."""
    return swap(head, head.replace("public", "internal"), f"[Obsolete] {head}", f'[Obsolete("No.", true)] {head}')


def retire(head: str) -> list[Variant]:
    """The same for operators, which have to stay public."""
    return swap(head, f"[Obsolete] {head}", f'[Obsolete("No.", true)] {head}', f"// {head}")


def decorate(head: str) -> list[Variant]:
    """Changes a declaration in ways that its users do not mind."""
    return fill(head, "[$] @", "System.Diagnostics.DebuggerStepThrough", "MethodImpl(MethodImplOptions.NoInlining)")
