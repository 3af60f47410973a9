"""Diagnostics in the formats that CI systems read."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any
from urllib.parse import quote

from .._base.diagnostics import Diagnostic
from .._base.wording import printable
from .codes import codes, explanation

_SARIF_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"


def _location(found: Diagnostic) -> dict[str, Any]:
    uri = Path(found.file).as_uri() if Path(found.file).is_absolute() else quote(found.file)
    region = {
        "startLine": found.line,
        "startColumn": found.column,
        "endLine": found.line,
        "endColumn": found.column + found._width,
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

    values = {
        "file": found.file,
        "line": found.line,
        "col": found.column,
        "endColumn": found.column + found._width,
        "title": found.code,
    }
    properties = ",".join(
        f"{key}={data(str(value)).replace(':', '%3A').replace(',', '%2C')}" for key, value in values.items()
    )
    text = f"{found.message}\n{found.hint}"
    level = "notice" if found.severity == "note" else found.severity
    return f"::{level} {properties}::{data(text.strip())}"
