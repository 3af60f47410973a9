"""The Language Server Protocol, on pygls."""

import os
import re
import sys
from pathlib import Path
from typing import cast
from urllib.parse import unquote

from lsprotocol import types as lsp
from pygls.lsp.server import LanguageServer
from pygls.uris import to_fs_path

from ..._base.diagnostics import Diagnostic, Report, RulesError, marked, marked_in_cell
from ..._source.merge.files import YAML_SUFFIXES, bundled_path, role_of
from ..._source.merge.paths import declares
from ..._source.read.nodes import Mapping, Node, Scalar
from ..._source.read.text import as_saved, read_bytes, source_of
from ..._source.read.yaml_tree import read_yaml
from .analysis import Analyzer, Location, in_cell, location_of
from .completion import Completer, key_description
from .documents import LINE_END, Document, checkers_column, editors_column
from .lifecycle import Lifecycle

_COMPLETION_KINDS = {
    "key": lsp.CompletionItemKind.Property,
    "value": lsp.CompletionItemKind.Variable,
    "field": lsp.CompletionItemKind.Field,
    "function": lsp.CompletionItemKind.Function,
    "keyword": lsp.CompletionItemKind.Keyword,
}
_SYMBOLS = {
    "parameter": lsp.SymbolKind.Constant,
    "item": lsp.SymbolKind.EnumMember,
    "kind": lsp.SymbolKind.Enum,
    "board": lsp.SymbolKind.Enum,
    "piece of state": lsp.SymbolKind.Variable,
    "field": lsp.SymbolKind.Field,
}
_SEVERITIES = {
    "error": lsp.DiagnosticSeverity.Error,
    "warning": lsp.DiagnosticSeverity.Warning,
    "note": lsp.DiagnosticSeverity.Information,
}
_Where = lsp.HoverParams | lsp.DefinitionParams | lsp.ReferenceParams | lsp.CompletionParams


def _path(uri: str) -> Path:
    """A buffer that was never saved stands in the working folder."""
    return Path(os.path.realpath(to_fs_path(uri) or re.sub(r"\W", "_", uri) + ".yaml"))


class _Editor:
    def __init__(self, server: LanguageServer) -> None:
        self.server = server
        self.analyzer = Analyzer()
        self.uris: dict[Path, str] = {}
        self.marked: set[Path] = set()
        self.last_outlines: dict[Path, list[lsp.DocumentSymbol]] = {}

    def editor_lines(self, path: Path) -> list[str]:
        """The lines as the editor has them."""
        try:
            text = self.analyzer.unsaved.get(path)
            return LINE_END.split(as_saved(read_bytes(path, path.name), path.name) if text is None else text)
        except RulesError:
            return []

    def lines(self, path: Path) -> list[str]:
        """The lines as the checker reads them."""
        return source_of("\n".join(self.editor_lines(path)), path.name).lines

    def location(self, place: Location) -> lsp.Location:
        text = "".join(self.editor_lines(place.path)[place.line : place.line + 1])
        codec = self.server.workspace.position_codec
        start = lsp.Position(place.line, editors_column(text, place.column, codec))
        end = lsp.Position(place.line, editors_column(text, place.column + place.width, codec))
        return lsp.Location(self.uris.get(place.path) or place.path.as_uri(), lsp.Range(start, end))

    def cursor(self, params: _Where) -> tuple[Path, int, int]:
        path = _path(params.text_document.uri)
        line = params.position.line
        text = "".join(self.editor_lines(path)[line : line + 1])
        return path, line, checkers_column(text, params.position.character, self.server.workspace.position_codec)

    def opened(self, params: lsp.DidOpenTextDocumentParams) -> None:
        item = params.text_document
        workspace = self.server.workspace
        document = Document(item.uri, item.text, item.version, position_codec=workspace.position_codec)
        workspace.text_documents[unquote(item.uri)] = document
        self.refresh()

    def refresh(self) -> None:
        documents = self.server.workspace.text_documents
        root = self.server.workspace.root_path
        self.uris = {_path(document.uri): document.uri for document in documents.values()}
        self.analyzer.unsaved = {_path(one.uri): LINE_END.sub("\n", one.source) for one in documents.values()}
        self.analyzer.top = Path(root).resolve() if root else None
        self.analyzer.changed()
        found: dict[Path, dict[Diagnostic, None]] = {path: {} for path in (*self.marked, *self.uris)}
        for path in self.uris:
            for one in self.analyzer.analysis(path).diagnostics:
                found.setdefault(Path(os.path.realpath(one.file)), {})[one] = None
        self.marked = {path for path, diagnostics in found.items() if diagnostics}
        for path, diagnostics in found.items():
            params = lsp.PublishDiagnosticsParams(
                self.uris.get(path) or path.as_uri(), [self.diagnostic(one) for one in diagnostics]
            )
            self.server.text_document_publish_diagnostics(params)

    def diagnostic(self, found: Diagnostic) -> lsp.Diagnostic:
        def where(one: Diagnostic) -> lsp.Location:
            place = Location(Path(os.path.realpath(one.file)), one.line - 1, one.column - 1, marked(one)[1])
            if (cell := marked_in_cell(one)) and place.path.suffix.lower() in (".csv", ".tsv"):
                place = in_cell(place, self.lines(place.path), *cell)
            return self.location(place)

        return lsp.Diagnostic(
            where(found).range,
            f"{found.message}\n{found.hint}",
            severity=_SEVERITIES[found.severity],
            code=found.code,
            source="charon",
            related_information=[lsp.DiagnosticRelatedInformation(where(note), note.message) for note in found.related],
        )

    def is_foreign(self, path: Path) -> bool:
        """Whether it is some other YAML file. One of a line or two may be a game that has just been begun."""
        lines = [line for line in self.lines(path) if line.strip() and not line.startswith("#")]
        return len(lines) > 2 and role_of(source_of("\n".join(lines), path.name)) == "other"

    def completion(self, params: lsp.CompletionParams) -> list[lsp.CompletionItem]:
        path, line, column = self.cursor(params)
        if self.is_foreign(path):
            return []
        completer = Completer(self.analyzer.last_checked.get(path), path, self.lines(path), line, column)
        return [
            lsp.CompletionItem(
                label,
                kind=_COMPLETION_KINDS[category],
                detail=detail or None,
                documentation=doc or None,
                sort_text=f"{at:05}",
            )
            for at, (label, category, detail, doc) in enumerate(completer.suggestions())
        ]

    def hover(self, params: lsp.HoverParams) -> lsp.Hover | None:
        path, line, column = self.cursor(params)
        lines = self.lines(path)
        reference = self.analyzer.reference_at(path, line, column)
        text = f"{reference.what}\n{reference.doc}".strip() if reference else ""
        if not (text or self.is_foreign(path)):
            text = key_description(lines, line, column)
        return lsp.Hover(lsp.MarkupContent(lsp.MarkupKind.PlainText, text)) if text else None

    def definition(self, params: lsp.DefinitionParams) -> lsp.Location | None:
        path, line, column = self.cursor(params)
        if reference := self.analyzer.reference_at(path, line, column):
            return self.location(reference.declaration)
        text = "".join(self.lines(path)[line : line + 1])
        for word in re.finditer(r"[^\s\[\],:'\"]+", text):
            other = bundled_path(word[0]) if text.startswith(("extends:", "rules:")) else None
            other = other or Path(os.path.realpath(path.parent / word[0].replace("\0", "")))
            if word.start() <= column <= word.end() and other.suffix in YAML_SUFFIXES and os.path.isfile(other):
                return self.location(Location(other, 0, 0, 0))
        return None

    def references(self, params: lsp.ReferenceParams) -> list[lsp.Location]:
        path, line, column = self.cursor(params)
        if not (reference := self.analyzer.reference_at(path, line, column)):
            return []
        places = self.analyzer.uses(path, reference)
        if params.context.include_declaration:
            places.insert(0, reference.declaration)
        return [self.location(place) for place in dict.fromkeys(places)]

    def outline(self, params: lsp.DocumentSymbolParams) -> list[lsp.DocumentSymbol]:
        """While the file cannot be read as YAML, the last outline stays."""
        path = _path(params.text_document.uri)
        lines = self.lines(path)

        def symbol(key: Scalar, value: Node, keys: tuple[str, ...]) -> lsp.DocumentSymbol:
            noun = declares(keys[1:] if keys[:1] == ("add",) else keys)
            name = self.location(location_of(key.span)).range
            source, last, _ = value.span.within.locate(max(value.span.start, value.span.end - 1))
            has_names = (
                isinstance(value, Mapping)
                and noun not in ("item", "parameter", "piece of state", "field")
                and len(keys) < 5
            )
            children = (
                [symbol(*pair, (*keys, key.text)) for pair in value] if has_names and isinstance(value, Mapping) else []
            )
            last = max(name.end.line, min(last, len(lines)) - 1, *(child.range.end.line for child in children))
            end = self.location(Location(path, last, len(source.line(last + 1)), 0)).range.end
            kind = _SYMBOLS.get(noun, lsp.SymbolKind.Function) if noun else lsp.SymbolKind.Namespace
            return lsp.DocumentSymbol(
                key.text.strip() or "?", kind, lsp.Range(name.start, end), name, detail=noun, children=children
            )

        try:
            root = read_yaml(source_of("\n".join(lines), str(path)), Report())
            self.last_outlines[path] = (
                [symbol(key, value, ()) for key, value in root] if isinstance(root, Mapping) else []
            )
        except RulesError:
            self.last_outlines.setdefault(path, [])
        return self.last_outlines[path]


def create(version: str) -> LanguageServer:
    server = LanguageServer("charon", version, protocol_cls=Lifecycle)
    editor = _Editor(server)
    for event in (
        lsp.TEXT_DOCUMENT_DID_CHANGE,
        lsp.TEXT_DOCUMENT_DID_SAVE,
        lsp.TEXT_DOCUMENT_DID_CLOSE,
        lsp.WORKSPACE_DID_CHANGE_WATCHED_FILES,
    ):
        server.feature(event)(lambda params: editor.refresh())
    # pygls sets attributes on what it is given, which a bound method does not allow.
    server.feature(lsp.TEXT_DOCUMENT_DID_OPEN)(lambda params: editor.opened(params))
    server.feature(lsp.TEXT_DOCUMENT_COMPLETION, lsp.CompletionOptions(trigger_characters=["."]))(
        lambda params: editor.completion(params)
    )
    server.feature(lsp.TEXT_DOCUMENT_HOVER)(lambda params: editor.hover(params))
    server.feature(lsp.TEXT_DOCUMENT_DEFINITION)(lambda params: editor.definition(params))
    server.feature(lsp.TEXT_DOCUMENT_REFERENCES)(lambda params: editor.references(params))
    server.feature(lsp.TEXT_DOCUMENT_DOCUMENT_SYMBOL)(lambda params: editor.outline(params))
    return server


def serve(version: str) -> int:
    """Gives the exit status that the protocol asks for."""
    server = create(version)
    # pygls closes the stream that it is given, and ours is still flushed afterwards.
    with open(sys.stdout.fileno(), "wb", closefd=False) as answers:
        server.start_io(stdout=answers)
    return cast(Lifecycle, server.protocol).status
