"""Gives each row of a board's sheet its place: the one that the row names, or else the next in order."""

import re

from ..._base.diagnostics import Report, refuse
from ..._base.wording import counted
from ..read.nodes import Mapping, scalars
from ..read.sheets import column_name
from .cells import whole_number
from .naming import NamedRow, item_name
from .words import plain_name


class PlaceAssigner:
    """`names` are the board's places in order. There are none if only the checker can work them out."""

    def __init__(self, kind: str, document: Mapping, report: Report) -> None:
        self.kind = kind
        self.report = report
        self.params = document.mapping("params")
        board = document.mapping("board").mapping(kind)
        self.track = board.mapping("track") if "track" in board else None
        self.grid = next((board.mapping(shape) for shape in ("grid", "hex") if shape in board), None)
        written = [key for key, _ in board.mapping("graph")] or scalars(board.mapping("track").get("places"))
        self.are_written = bool(written)
        self.names = [place.text for place in written] or self._generated()

    def _size(self, details: Mapping, key: str) -> int:
        text = details.text(key)
        text = self.params.text(text) or self.params.mapping(text).text("default") or text
        return int(text) if re.fullmatch("[0-9]{1,4}", text) else 0

    def _generated(self) -> list[str]:
        if self.track is not None:
            return [f"{self.kind}_{number}" for number in range(1, self._size(self.track, "length") + 1)]
        if self.grid is None:
            return []
        columns = self._size(self.grid, "columns")
        rows = self._size(self.grid, "rows")
        numbers = range(rows, 0, -1) if self.grid.text("first_row") == "bottom" else range(1, rows + 1)
        return [self._cell(column_name(at), row) for row in numbers[:100] for at in range(min(columns, 100))]

    def _cell(self, letters: str, row: int) -> str:
        assert self.grid is not None
        return f"{letters.lower() if self.grid.text('letters') == 'small' else letters.upper()}{row}"

    def place(self, entries: list[NamedRow]) -> list[NamedRow]:
        if not entries:
            return entries
        for entry in entries:
            entry.label = " ".join(entry.row[column] for column in entry.columns.names if entry.row[column])
        if not self._by_a_column(entries):
            if self.are_written and entries[0].columns.names or self.track is None and self.grid is None:
                by_small_letters = {name.lower(): name for name in self.names}
                for entry in entries:
                    name = entry.label if entry.label.isidentifier() else item_name(entry.label, self.kind)
                    entry.name = by_small_letters.get(name.lower(), name)
            else:
                self._in_order(entries)
        return self._each_once(entries)

    def _by_a_column(self, entries: list[NamedRow]) -> bool:
        """Names, such as `B2`; a column and a row; or numbers along a track."""
        columns = entries[0].columns
        if any(entry.columns.sheet.header.texts != columns.sheet.header.texts for entry in entries):
            candidates = [columns.names] if all(entry.columns.names == columns.names for entry in entries) else []
        else:
            by_heading = {plain_name(columns.sheet.header[column]): column for column in columns.unread}
            across = next((by_heading[word] for word in ("column", "col", "x") if word in by_heading), None)
            down = next((by_heading[word] for word in ("row", "y") if word in by_heading), None)
            candidates = [columns.names, *([column] for column in columns.unread)]
            if across is not None and down is not None:
                candidates.append([across, down])
        for candidate in filter(None, candidates):
            texts = [" ".join(entry.row[column] for column in candidate) for entry in entries]
            if places := self._called(texts, is_named=candidate == columns.names):
                for entry, place in zip(entries, places, strict=True):
                    entry.name = place
                    entry.columns.ignored.update(candidate)
                    if candidate == columns.names and not self.are_written:
                        entry.label = ""
                return True
        return False

    def _called(self, texts: list[str], is_named: bool) -> list[str]:
        """The place for each text, if each names one. Outside the column of names, no two may be the same."""
        if not is_named and len(set(texts)) < len(texts):
            return []
        known = {name.lower(): name for name in self.names}
        if all(plain_name(text) in known for text in texts):
            return [known[plain_name(text)] for text in texts]
        if self.grid is not None:
            return self._cells(texts, is_named)
        if self.track is None or self.are_written:
            return []
        numbers = [whole_number(plain_name(text).removeprefix(self.kind.lower()).strip("_")) for text in texts]
        found = [number for number in numbers if number is not None]
        first = 0 if 0 in found else 1
        is_complete = sorted(found) == list(range(first, first + len(self.names or texts)))
        if len(found) < len(texts) or not (is_named or is_complete):
            return []
        return [f"{self.kind}_{number + 1 - first}" for number in found]

    def _cells(self, texts: list[str], is_named: bool) -> list[str]:
        matches = [re.fullmatch(r"([A-Za-z]{1,2}|[0-9]{1,3}(?=[ ,]))[ ,]*([0-9]{1,4})", text) for text in texts]
        pairs = [(found[1], int(found[2])) for found in matches if found]
        if len(pairs) < len(texts):
            return []
        first = 0 if any(across == "0" or down == 0 for across, down in pairs) else 1
        cells = [
            self._cell(column_name(int(across) - first) if across.isdecimal() else across, down + 1 - first)
            for across, down in pairs
        ]
        # Codes such as `T1` beside the names are no places, unless some of them are on the board.
        return cells if is_named or not self.names or not set(cells).isdisjoint(self.names) else []

    def _in_order(self, entries: list[NamedRow]) -> None:
        columns = entries[0].columns
        names = self.names
        if self.track is not None and not names:
            names = [f"{self.kind}_{number}" for number in range(1, len(entries) + 1)]
        if len(entries) != len(names):
            board = f", and the board has {counted(len(names), 'place')}" if names else ""
            message = f"the sheet has {counted(len(entries), 'row')} and does not say which place each is{board}"
            example = (names or ["A1"])[0]
            hint = f"Give the sheet a row for each place, in order, or a column of places such as `{example}`."
            if self.track is not None and not self.are_written:
                hint += f" Or write `length: {len(entries)}` under `track`."
            raise refuse("sheet", columns.spec.file.span, message, hint)
        numeric = [columns.sheet.reference(column) for column in columns.unread if columns.has_numbers(column)]
        if self.grid is not None and len(numeric) > 1:
            hint = (
                f"If they are the column and the row, write {columns.spec.line('name', list(numeric[:2]))}. If the "
                f"rows are in order, from the top left, write {columns.spec.line('ignore', list(numeric))}."
            )
            message = f"`{numeric[0]}` and `{numeric[1]}` may say which place each row is"
            self.report.error("sheet", columns.spec.file.span, message, hint)
        for entry, name in zip(entries, names, strict=True):
            entry.name = name

    def _each_once(self, entries: list[NamedRow]) -> list[NamedRow]:
        firsts: dict[str, NamedRow] = {}
        for entry in entries:
            if (first := firsts.setdefault(entry.name, entry)) is not entry:
                also = [(first.span, "first written here")]
                self.report.error("duplicate", entry.span, f"`{entry.name}` has more than one row", "Keep one.", also)
        return list(firsts.values())
