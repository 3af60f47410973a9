"""Diagnostics in the formats that CI systems read."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from urllib.parse import quote

from ..._base.diagnostics import Diagnostic, marked
from ..._base.wording import printable
from .codes import codes, explanation

_SARIF_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"


def _repository_of(folder: Path) -> Path | None:
    return next((above for above in (folder, *folder.parents) if os.path.exists(above / ".git")), None)


def _from_root(file: str) -> str:
    """GitHub finds a file by its path from the repository's root, whatever the working folder."""
    path = Path(file).resolve()
    workspace = os.environ.get("GITHUB_WORKSPACE")  # a checkout has no .git where the runner has no git
    for root in (_repository_of(Path.cwd()), _repository_of(path.parent), workspace and Path(workspace).resolve()):
        if root and path.is_relative_to(root):
            return path.relative_to(root).as_posix()
    return file


def _location(found: Diagnostic) -> dict[str, Any]:
    file = _from_root(found.file)
    uri = Path(file).as_uri() if Path(file).is_absolute() else quote(file, errors="surrogateescape")
    region = {
        "startLine": found.line,
        "startColumn": found.column,
        "endLine": found.line,
        "endColumn": found.column + marked(found)[1],
    }
    return {"physicalLocation": {"artifactLocation": {"uri": uri}, "region": region}}


def _sarif_text(text: str) -> dict[str, str]:
    """In SARIF, braces are placeholders and square brackets start links."""
    for sign, escaped in (("\\", "\\\\"), ("{", "{{"), ("}", "}}"), ("[", "\\["), ("]", "\\]")):
        text = text.replace(sign, escaped)
    return {"text": text}


def sarif(diagnostics: Sequence[Diagnostic], version: str) -> dict[str, Any]:
    used = sorted({found.code for found in diagnostics})
    rules = [
        {
            "id": code,
            "shortDescription": {"text": codes()[code].says.partition(". ")[0]},
            "fullDescription": {"text": codes()[code].says},
            "help": {"text": explanation(code)},
        }
        for code in used
    ]
    results = [
        {
            "ruleId": found.code,
            "ruleIndex": used.index(found.code),
            "level": found.severity,
            "message": _sarif_text(f"{found.message}. {found.hint}".strip()),
            "locations": [_location(found)],
            "relatedLocations": [
                _location(note) | {"id": at, "message": _sarif_text(note.message)}
                for at, note in enumerate(found.related)
            ],
        }
        for found in diagnostics
    ]
    driver = {"name": "charon", "version": version, "rules": rules}
    run = {"tool": {"driver": driver}, "columnKind": "unicodeCodePoints", "results": results}
    return {"$schema": _SARIF_SCHEMA, "version": "2.1.0", "runs": [run]}


def annotation(found: Diagnostic) -> str:
    """A GitHub workflow command."""

    def data(text: str) -> str:
        return printable(text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A"))

    file = _from_root(found.file)
    values = {
        "file": file,
        "line": found.line,
        "col": found.column,
        "endColumn": found.column + marked(found)[1],
        "title": found.code,
    }
    properties = ",".join(
        f"{key}={data(str(value)).replace(':', '%3A').replace(',', '%2C')}" for key, value in values.items()
    )
    # Only a step's first ten become annotations, and the log shows nothing but the text.
    text = f"{found.message} ({file}:{found.line}:{found.column})\n{found.hint}"
    level = "notice" if found.severity == "note" else found.severity
    return f"::{level} {properties}::{data(text.strip())}"
