"""Completion and hover for the page's editor, from the same code as the language server's."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from ..._compiler.check.checker import Checker
from ..._source.read.text import source_of
from ..lsp.analysis import Analysis, reference_among
from ..lsp.completion import Completer, key_description
from ..serving import Arguments


class Cursor(NamedTuple):
    """A place in the text that the editor holds. Lines and columns count from 0."""

    path: Path
    lines: list[str]
    line: int
    column: int


Query = Callable[[Checker | None, Cursor], object]


def cursor_in(arguments: Arguments) -> Cursor | None:
    match arguments:
        case {"file": str(file), "text": str(text), "line": int(line), "column": int(column)} if min(line, column) >= 0:
            path = Path(os.path.realpath(file.replace("\0", "")))
            return Cursor(path, source_of(text, path.name).lines, line, column)
    return None


def suggestions(checker: Checker | None, cursor: Cursor) -> list[dict[str, str]]:
    return [suggestion._asdict() for suggestion in Completer(checker, *cursor).suggestions()]


def hover_text(checker: Checker | None, cursor: Cursor) -> str:
    references = list(Analysis(checker, [], []).references())
    if reference := reference_among(references, cursor.path, cursor.line, cursor.column):
        return f"{reference.what}\n{reference.doc}".strip()
    return key_description(cursor.lines, cursor.line, cursor.column)
