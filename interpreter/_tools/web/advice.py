"""Completion and hover for the page's editor, from the same code as the language server's."""

import os
from pathlib import Path
from typing import Any

from ..._compiler.check.checker import Checker
from ..._source.read.text import source_of
from ..lsp.analysis import Analysis, mention_among
from ..lsp.completion import Completer, about_key


def advice(checker: Checker | None, details: dict[str, Any]) -> dict[str, Any]:
    """Lines and columns count from 0."""
    path = Path(os.path.realpath(str(details.get("file")).replace("\0", "")))
    line, column = details.get("line"), details.get("column")
    if not (isinstance(line, int) and isinstance(column, int) and line >= 0 and column >= 0):
        return {}
    lines = source_of(str(details.get("text")), path.name).lines
    if details.get("wants") == "hover":
        mention = mention_among(list(Analysis(checker, [], []).mentions()), path, line, column)
        return {"text": f"{mention.what}\n{mention.doc}".strip() if mention else about_key(lines, line, column)}
    return {"suggestions": [one._asdict() for one in Completer(checker, path, lines, line, column).suggestions()]}
