"""A mistake as data, the exceptions that carry mistakes, and the report that the stages write to."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from . import limits
from .source import Span, sentence_at
from .wording import display_width, printable, suggest

_IGNORE_COMMENT = re.compile(r"#\s*charon:\s*ignore\s+([\w, -]+)")
_WIDEST_EXCERPT = 160
_SEVERITIES = ("error", "warning", "note")


@dataclass(frozen=True)
class Diagnostic:
    """One mistake in a rule file. Lines and columns count from 1; `severity` is "error", "warning" or "note"."""

    file: str
    line: int
    column: int
    severity: str
    code: str
    message: str
    hint: str
    related: tuple["Diagnostic", ...] = ()
    _width: int = field(default=1, repr=False, compare=False)
    _source_line: str = field(default="", repr=False, compare=False)
    _in_cell: tuple[str, int, int] | None = field(default=None, repr=False, compare=False)

    def __str__(self) -> str:
        lines = [f"{self.file}:{self.line}:{self.column}: {self.severity}: {self.message} [{self.code}]"]
        lines += _excerpt(self)
        for note in self.related:
            lines += [f"{note.file}:{note.line}:{note.column}: note: {note.message}", *_excerpt(note)]
        if self.hint:
            lines.append("  hint: " + self.hint.replace("\n", "\n        "))
        return printable("\n".join(lines))


def marked(found: Diagnostic) -> tuple[str, int]:
    """The source line, and the number of characters to underline. These stay out of the public class."""
    return found._source_line, found._width  # noqa: SLF001


def marked_in_cell(found: Diagnostic) -> tuple[str, int, int] | None:
    """For a mistake in a sheet, whose column only counts cells: the cell's text, and the range to underline in it."""
    return found._in_cell  # noqa: SLF001


def _excerpt(found: Diagnostic) -> list[str]:
    line, width = marked(found)
    if not line.strip():
        return []
    cut = max(0, found.column - _WIDEST_EXCERPT + 40)
    text = line[cut : cut + _WIDEST_EXCERPT].rstrip()
    start = found.column - 1 - cut
    carets = "^" * max(1, display_width(text[start : start + width]))
    return [f"{found.line:>5} | {text}", f"      | {' ' * display_width(text[:start].ljust(start))}{carets}"]


def as_data(found: Diagnostic) -> dict[str, Any]:
    """Ready for JSON."""
    keys = ("file", "line", "column", "severity", "code", "message", "hint")
    related = [{key: getattr(note, key) for key in (*keys[:3], "message")} for note in found.related]
    return {key: getattr(found, key) for key in keys} | {"related": related}


def diagnostic(
    code: str, span: Span, message: str, hint: str = "", also: Iterable[tuple[Span, str]] = (), severity: str = "error"
) -> Diagnostic:
    source, line, column = span.position
    if source.tab:
        message += f" (in the tab `{source.tab}`)"
    if (sentence := sentence_at(span)) and severity != "note":
        also = [(sentence.span, f'for the text of `{sentence.item}`: "{sentence.span.text}"'), *also]
    related = tuple(diagnostic(code, where, text, severity="note") for where, text in also)
    return Diagnostic(
        file=source.name,
        line=line,
        column=column,
        severity=severity,
        code=code,
        message=message,
        hint=hint,
        related=related,
        _width=span.width,
        _source_line=source.line(line),
        _in_cell=(span.within.text, span.start, span.end) if getattr(span.within, "style", "") == "cell" else None,
    )


class RulesError(Exception):
    """The rules are wrong. `diagnostics` lists the mistakes."""

    def __init__(self, diagnostics: Iterable[Diagnostic]) -> None:
        self.diagnostics = list(diagnostics)
        super().__init__(self.diagnostics)

    def __str__(self) -> str:
        return "\n\n".join(map(str, self.diagnostics))


class UsageError(ValueError):
    """The request is wrong, whatever the rules: a missing file, a player count, a parameter, a bot."""


class IllegalMove(ValueError):
    """The move is not legal now. The state is unchanged."""


def refuse(code: str, span: Span, message: str, hint: str = "", also: Iterable[tuple[Span, str]] = ()) -> RulesError:
    """A fatal error, for the caller to raise."""
    return RulesError([diagnostic(code, span, message, hint, also)])


def too_big(limit: limits.Limit, span: Span, subject: str, hint: str) -> RulesError:
    return refuse("limit", span, f"{subject} is {limits.over(limit)}", hint)


def _ignores(line: str, code: str) -> bool:
    comment = _IGNORE_COMMENT.search(line)
    return comment is not None and code in re.split(r"[, ]+", comment[1])


def is_ignored(code: str, span: Span) -> bool:
    """Whether its line ends in `# charon: ignore CODE`, with which a designer says that it is meant as it stands."""
    source, line, _ = span.position
    return _ignores(source.line(line), code)


class Report:
    """Collects diagnostics, each once."""

    def __init__(self) -> None:
        self._found: dict[tuple[str, int, int, str, str], Diagnostic] = {}
        self._ranks: dict[Diagnostic, int] = {}
        self.error_count = 0
        self.excused: set[str] = set()
        """Names whose declaration was already reported as broken: using them is no second mistake."""
        self.inherited: set[Span] = set()
        """What a base says under `strategies` and `display`. If a variant takes its subject away, it goes too."""
        self.overrides: list[tuple[Span, Span]] = []
        """Each key with which a variant changes something, and where that is declared."""
        self.removed: dict[str, Span] = {}
        """Names that a variant removed, and where."""

    def add(self, found: Diagnostic) -> None:
        if found.severity == "error":
            self.error_count += 1
        line, _ = marked(found)
        if found.severity != "error" and _ignores(line, found.code):
            return
        # In a sheet, different mistakes can have one position: tabs share theirs, and a heading stands for its column.
        subject = found.message if found.code in ("sheet", "unread-text") or not line else ""
        self._found.setdefault((found.file, found.line, found.column, found.code, subject), found)

    def error(
        self, code: str, span: Span, message: str, hint: str, also: Iterable[tuple[Span, str]] = (), rank: int = 0
    ) -> None:
        """Errors are told in the order of their `rank`, and then of their places."""
        if self.error_count >= limits.MESSAGES.value:
            raise too_big(limits.MESSAGES, span, "the number of mistakes", "Mend the others and check again.")
        self.add(found := diagnostic(code, span, message, hint, also))
        self._ranks[found] = rank

    def doubt(self, code: str, span: Span, message: str, hint: str) -> None:
        """For what probably gives a wrong game. It is an error, unless a comment on its line says that it is meant."""
        if not is_ignored(code, span):
            self.error(code, span, message, hint)

    def warning(self, code: str, span: Span, message: str, hint: str) -> None:
        self.add(diagnostic(code, span, message, hint, severity="warning"))

    def note(self, code: str, span: Span, message: str, hint: str) -> None:
        """For what may well be meant. It fails nothing, not even `check --strict`."""
        self.add(diagnostic(code, span, message, hint, severity="note"))

    def unknown(self, code: str, span: Span, name: str, message: str, known: Iterable[str], hint: str = "") -> None:
        """Reports a name that nothing declares, with the likely typo or the variant that removed it."""
        if name in self.removed:
            hint = "Change or remove this use too, or keep what was removed."
            self.error(
                "removed",
                span,
                f"`{name}` was removed, but is still used",
                hint,
                [(self.removed[name], "removed here")],
            )
        elif name not in self.excused:
            self.error(code, span, message, suggest(name, known, hint))
        else:
            self.error_count += 1

    def absorb(self, error: RulesError) -> None:
        for found in error.diagnostics:
            self.add(found)

    @property
    def diagnostics(self) -> list[Diagnostic]:
        files = list(dict.fromkeys(found.file for found in self._found.values()))
        return sorted(
            self._found.values(),
            key=lambda d: (_SEVERITIES.index(d.severity), self._ranks.get(d, 0), files.index(d.file), d.line, d.column),
        )

    def stop_on_errors(self) -> None:
        if self.error_count:
            raise RulesError(self.diagnostics)
