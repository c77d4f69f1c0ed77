"""Finds declarations in the fixture's C#. It counts brackets and is no parser: the judge rules on what comes of it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from tests.harness import code_only

from .trees import Tree, changes

_TYPE = re.compile(r"^(?:\[.*\]\s*)*(?:\w+ )*?(?:class|struct|interface|record) ")
_TOKEN = re.compile(r"operator\s*[^\w\s(]+|[(\[{;=]")
_NAME = re.compile(r"(\w+)(?:<[\w, ]+>)?\s*(?:[(:{=]|$)")


@dataclass(frozen=True)
class Declaration:
    start: int  # Where its line starts, or its documentation does.
    head: int  # The first attribute or modifier.
    body: int  # Where the signature ends.
    end: int
    is_type: bool
    name: str


def _after_brackets(code: str, opening: int) -> int:
    depth = 0
    for at in range(opening, len(code)):
        depth += (code[at] in "([{") - (code[at] in ")]}")
        if depth == 0:
            return at + 1
    return len(code)


def _next_of(wanted: str, code: str, at: int, limit: int) -> int:
    while token := _TOKEN.search(code, at, limit):
        if token[0] in wanted:
            return token.start()
        at = _after_brackets(code, token.start()) if token[0] in "([{" else token.end()
    return limit


def _scan(source: str, code: str, at: int, limit: int) -> Iterator[Declaration]:
    while word := re.compile(r"\S").search(code, at, limit):
        head = word.start()
        body = _next_of("{;=", code, head, limit)
        has_block = code[body : body + 1] == "{"
        at = _after_brackets(code, body) if has_block else body
        if not has_block or code[at:].lstrip().startswith("="):
            at = _next_of(";", code, at, limit) + 1
        signature = code[head:body]
        is_type = has_block and bool(_TYPE.match(signature))
        documentation = re.search(r"(?m)(^ *///.*\n)*^ *\Z", source[:head])
        name = _NAME.search(re.sub(r"\[.*?\]", "", signature).strip())
        if re.search(r"\b(const|enum|using)\b", signature):
            body = at  # Their values are part of what other code sees.
        start = documentation.start() if documentation else head
        yield Declaration(start, head, body, at, is_type, name[1] if name else "")
        if is_type:
            yield from _scan(source, code, body + 1, at - 1)


@lru_cache(maxsize=256)
def declarations(source: str) -> tuple[Declaration, ...]:
    return tuple(_scan(source, code_only(source), 0, len(source)))


def changes_declarations(before: Tree, after: Tree) -> bool:
    """Errs towards no: a change of accessors, initializers or order alone does not count."""

    def signatures(tree: Tree) -> list[list[str]]:
        sources = (tree.get(path, "") for path in changes(before, after))
        return sorted(code_only(text)[one.head : one.body].split() for text in sources for one in declarations(text))

    return signatures(before) != signatures(after)
