"""A mistake as data, the exceptions that carry mistakes, and the report that the stages write to."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from . import limits
from .source import Span
from .wording import display_width, printable, suggest

_SILENCER = re.compile(r"#\s*charon:\s*ignore\s+([\w, -]+)")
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

    def __str__(self) -> str:
        lines = [f"{self.file}:{self.line}:{self.column}: {self.severity}: {self.message} [{self.code}]"]
        lines += _excerpt(self)
        for note in self.related:
            lines += [f"{note.file}:{note.line}:{note.column}: note: {note.message}", *_excerpt(note)]
        if self.hint:
            lines.append("  hint: " + self.hint.replace("\n", "\n        "))
        return printable("\n".join(lines))


def marked(found: Diagnostic) -> tuple[str, int]:
    """The line that it is about, and how many characters of that. These stay out of the public class."""
    return found._source_line, found._width  # noqa: SLF001


def _excerpt(found: Diagnostic) -> list[str]:
    line, width = marked(found)
    if not line.strip():
        return []
    cut = max(0, found.column - _WIDEST_EXCERPT + 40)
    text, start = line[cut : cut + _WIDEST_EXCERPT].rstrip(), found.column - 1 - cut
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
    related = tuple(diagnostic(code, where, text, severity="note") for where, text in also)
    return Diagnostic(source.name, line, column, severity, code, message, hint, related, span.width, source.line(line))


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
    """A mistake after which there is no going on."""
    return RulesError([diagnostic(code, span, message, hint, also)])


def too_big(limit: limits.Limit, span: Span, subject: str, hint: str) -> RulesError:
    return refuse("limit", span, f"{subject} is {limits.over(limit)}", hint)


class Report:
    """Collects diagnostics, each once."""

    def __init__(self) -> None:
        self._found: dict[tuple[str, int, int, str, str], Diagnostic] = {}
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
        self.error_count += found.severity == "error"
        line, _ = marked(found)
        silencer = _SILENCER.search(line)
        if found.severity != "error" and silencer and found.code in re.split(r"[, ]+", silencer[1]):
            return
        # One place in a sheet can have several things to it: tabs share their positions, and headings their doubts.
        subject = found.message if found.code == "sheet" or not line else ""
        self._found.setdefault((found.file, found.line, found.column, found.code, subject), found)

    def error(self, code: str, span: Span, message: str, hint: str, also: Iterable[tuple[Span, str]] = ()) -> None:
        if self.error_count >= limits.MESSAGES.value:
            raise too_big(limits.MESSAGES, span, "the number of mistakes", "Mend the others and check again.")
        self.add(diagnostic(code, span, message, hint, also))

    def warning(self, code: str, span: Span, message: str, hint: str) -> None:
        self.add(diagnostic(code, span, message, hint, severity="warning"))

    def note(self, code: str, span: Span, message: str, hint: str) -> None:
        """For what is only doubtful: it fails nothing, not even `check --strict`."""
        self.add(diagnostic(code, span, message, hint, severity="note"))

    def unknown(self, code: str, span: Span, name: str, message: str, known: Iterable[str], hint: str = "") -> None:
        """Reports a name that nothing declares, with the likely slip or the variant that removed it."""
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
            self._found.values(), key=lambda d: (_SEVERITIES.index(d.severity), files.index(d.file), d.line, d.column)
        )

    def stop_on_errors(self) -> None:
        if self.error_count:
            raise RulesError(self.diagnostics)
