"""Moves a mistake out of a bundled file, which its reader cannot open or mend, to the variant that caused it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from ..._base.diagnostics import Diagnostic, Report, RulesError, diagnostic, marked
from ..._source.merge.files import BUNDLED, YAML_SUFFIXES, Files
from ..._source.read.nodes import Mapping, Scalar, walk
from ..._source.read.yaml_tree import read_yaml


def _is_bundled(file: str | Path) -> bool:
    return Path(file).resolve().is_relative_to(BUNDLED)


def in_own_files(diagnostics: Sequence[Diagnostic], files: Files) -> list[Diagnostic]:
    """The diagnostics, with those in bundled files moved to the user's own. `files` must have read the game."""
    if not any(_is_bundled(found.file) for found in diagnostics):
        return list(diagnostics)
    variants = list(_own_documents(files))
    return [_moved(found, variants) if variants and _is_bundled(found.file) else found for found in diagnostics]


def _own_documents(files: Files) -> Iterator[Mapping]:
    again = Files(unsaved=files.unsaved)
    for path in dict.fromkeys(files.read):
        if path.suffix.lower() in YAML_SUFFIXES and not _is_bundled(path):
            try:
                root = read_yaml(again.source(path), Report())
            except RulesError:
                continue
            if isinstance(root, Mapping):
                yield root


def _moved(found: Diagnostic, variants: list[Mapping]) -> Diagnostic:
    cause = next((note for note in found.related if not _is_bundled(note.file)), None)
    cause = cause or diagnostic(found.code, _likely_cause(found, variants).span, "")
    others = (note for note in found.related if note is not cause)
    return replace(
        cause,
        severity=found.severity,
        message=f"{found.message}, at the bundled {Path(found.file).name}:{found.line}",
        hint=found.hint,
        related=(replace(found, severity="note", related=()), *others),
    )


def _likely_cause(found: Diagnostic, variants: list[Mapping]) -> Scalar | Mapping:
    """A key that names something in the message or on the line that went wrong; failing that, `extends`."""
    words = {*re.findall(r"`(\w+)", found.message), *re.findall(r"\w+", marked(found)[0])}
    sections = (section for root in variants for _, section in root)
    keys = (key for section in sections for node in walk(section) if isinstance(node, Mapping) for key, _ in node)
    named = next((key for key in keys if key.text.partition("(")[0] in words), None)
    return named or next((root.key("extends") for root in variants if "extends" in root), variants[0])
