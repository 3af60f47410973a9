"""Decides which column holds the names, and which fills each field."""

import re
from functools import cached_property

from ..._base.diagnostics import Report, RulesError, refuse
from ..._base.source import Source, Span
from ..._base.wording import a, suggest
from ..parse.blocks import Parser
from ..read.nodes import Scalar, scalars
from .cells import CellReader, is_nothing, thousands_marks, whole_number
from .copies import holds_copies
from .failed_cells import is_formula
from .fields import POWERS, SheetField
from .finding import Sheet
from .headings import Headings, Target, columns_headed
from .verdict import Certainty
from .words import folded, plain_name, quoted

_LONGEST_NAME = 40
_IDENTIFIER = re.compile(r"(^|_)(id|uid|code|key|ref|number|num|no|nr|index)$|^$")


class ColumnMapping:
    """`names` are the columns that together name an item, and `targets` the column for each thing that is filled."""

    def __init__(self, sheet: Sheet, headings: Headings, report: Report) -> None:
        self.sheet = sheet
        self.spec = sheet.spec
        self.headings = headings
        self.fields = headings.fields
        self.report = report
        self.names: list[int] = []
        self.targets: dict[Target, int] = {}
        self.copies_are_rows = False
        self.ignored = {
            column for name in self.spec.names("ignore") for column in columns_headed(sheet.headings, name.text)
        }
        self._means = self._read_means()
        self._follow_the_rules()
        self._named_by_the_rules = set(self.names) - self.ignored
        self._given = set(self.targets)
        self._settled = {target.key for target in self.targets if not target.part} | set(
            self.spec.keys.mapping("set").entries
        )
        if "name" not in self.spec.keys:
            self._find_usual_name()
        self._match_exact()
        self._match_plain()
        self._match_items()
        self._drop_totals()
        self._match_copies()
        if "name" not in self.spec.keys and not self.names:
            self._guess_name()
        self.targets = dict(sorted(self.targets.items(), key=lambda pair: pair[1]))

    @property
    def unread(self) -> list[int]:
        taken = {*self.names, *self.targets.values(), *self.ignored}
        return [column for column in range(len(self.sheet.headings)) if column not in taken]

    @cached_property
    def identifiers(self) -> int | None:
        """A column such as `ID`, in which no two rows have the same."""
        for column in self.sheet.header.filled:
            texts = self.sheet.texts(column)
            is_identifier = _IDENTIFIER.search(plain_name(self.sheet.header[column])) and len(set(texts)) == len(texts)
            if is_identifier and texts and column not in (*self.names, self.targets.get(Target("copies"))):
                return column
        return None

    def fills(self, key: str) -> bool:
        return key in self._settled or any(target.key == key for target in self.targets)

    def field_of(self, target: Target) -> SheetField:
        """What one cell of the column holds."""
        if target.key in POWERS:
            return SheetField(str(target), "one", "text", self.spec.file.span)
        field = self.fields[target.key]
        if not target.part:
            return field
        if field.shape == "bag":
            return SheetField(str(target), "one", "int", field.span, is_count=True)
        return SheetField(str(target), "one", "bool", field.span)

    def reader(self, field: SheetField, column: int) -> CellReader:
        vocabulary = None if field.of in ("int", "bool", "text") else self.headings.vocabularies(field.of)
        thousands = thousands_marks(self.sheet.texts(column), self.sheet.table.separator) if field.of == "int" else ""
        return CellReader(field, self.sheet.header[column], thousands, vocabulary, self.means(column))

    def means(self, column: int) -> dict[str, str]:
        return self._means.get(column, {})

    def holds(self, field: SheetField, column: int) -> bool:
        """Whether most of the column's cells could be values of the field."""
        reader = self.reader(field._replace(is_count=False), column)
        texts = set(self.sheet.texts(column))
        return 2 * sum(reader.fits(text) or is_formula(text) for text in texts) > len(texts)

    def has_numbers(self, column: int) -> bool:
        texts = [text for text in self.sheet.texts(column) if not is_nothing(text)]
        return 2 * sum(whole_number(text, has_thousands=True) is not None for text in texts) > len(texts)

    def holds_copies(self, column: int) -> Certainty | None:
        """For a column that nothing reads."""
        if self.fills("copies") or self.copies_are_rows or not self.headings.needs_copies:
            return None
        return holds_copies(self.sheet.header, column, self.sheet.texts(column), self.headings.kind)

    def has_effects(self, column: int, power: str = "effects") -> bool:
        """Whether a cell is written in the effect language, and not in a card's own words."""
        for text in self.sheet.texts(column)[:50]:
            parser = Parser(report := Report())
            parse = {"effects": parser.statements, "modifies": parser.expression, "moves": parser.options}[power]
            try:
                parse(Scalar(text, Span(Source("", text), 0, len(text))))
            except RulesError:
                continue
            if not report.error_count and not text[0].isupper() and re.search(r"[ (=]", text):
                return True
        return False

    def _read_means(self) -> dict[int, dict[str, str]]:
        means: dict[int, dict[str, str]] = {}
        for heading, _ in (written := self.spec.keys.mapping("means")):
            mapped = self.spec.keys.mapping("columns").scalar(heading.text)
            is_heading = bool(columns_headed(self.sheet.headings, heading.text))
            column = self.sheet.column(mapped if mapped and not is_heading else heading)
            means[column] = {
                key.text: "".join(v.text for v in scalars(value)) for key, value in written.mapping(heading.text)
            }
        return means

    def _follow_the_rules(self) -> None:
        sheet = self.sheet

        def is_word(name: Scalar, word: str) -> bool:
            return name.text == word and not columns_headed(sheet.headings, word)

        self.names = [sheet.column(name) for name in self.spec.names("name") if not is_word(name, "none")]
        for name in self.spec.names("copies"):
            if is_word(name, "rows"):
                self.copies_are_rows = True
            else:
                self.targets[Target("copies")] = sheet.column(name)
        for key, heading in self.spec.keys.mapping("columns"):
            for name in scalars(heading):
                self.targets[self._target(key)] = sheet.column(name)
        for key, _ in self.spec.keys.mapping("set"):
            if key.text not in self.fields:
                raise self._no_such_field(key, key.text)

    def _no_such_field(self, key: Scalar, name: str) -> RulesError:
        hint = suggest(name, self.fields, f"Declare it under the kind's `fields`, as in `{name}: int`.")
        if name == "name":
            hint = "Write `name: HEADING` beside `columns`, not inside it."
        return refuse("unknown-name", key.span, f"{a(self.headings.kind)} has no field `{name}`", hint)

    def _target(self, key: Scalar) -> Target:
        name, _, part = (text.strip() for text in key.text.partition("."))
        if name in POWERS and part:
            return Target(name, part)
        if name not in self.fields:
            raise self._no_such_field(key, name)
        field = self.fields[name]
        if part and field.shape not in ("bag", "set"):
            raise refuse("sheet", key.span, f"`{name}` is not a bag or a set, so it has no parts", f"Write `{name}`.")
        vocabulary = self.headings.vocabularies(field.of) if part else None
        if vocabulary and not vocabulary.called(part):
            raise refuse(
                "unknown-name", key.span, f"no {field.of} is called `{part}`", suggest(part, vocabulary.labels)
            )
        return Target(name, part)

    def _free(self) -> list[tuple[int, str]]:
        """A column that the rules make part of the name can still fill a field."""
        columns = sorted([*self.unread, *self._named_by_the_rules.difference(self.targets.values())])
        return [(column, self.sheet.header[column]) for column in columns if self.sheet.header[column]]

    def _find_usual_name(self) -> None:
        for name in self.headings.usual_names:
            for column, heading in self._free():
                if plain_name(heading) == name and (self.sheet.texts(column) or not self.sheet.rows):
                    self.names = [column]
                    return

    def _match_exact(self) -> None:
        # Of `Cost` and `Cost+`, the one without a sign comes first.
        for column, heading in sorted(self._free(), key=lambda pair: folded(pair[1]) not in self.fields):
            target = self.headings.exact(heading)
            if target is None or target in self._given or target.key in self._settled:
                continue
            first = self.targets.setdefault(target, column)
            if first != column and folded(self.sheet.header[first]) == folded(heading):
                line = self.spec.line("columns", {str(target): self.sheet.reference(first)})
                hint = f"Say which to read, as in {line}."
                if self.names and self.sheet.reference(self.names[0]).startswith("column "):
                    hint = (
                        "For tables side by side, list the file under `from` for each, with its `name` and `columns`."
                    )
                self.report.error("duplicate", self.sheet.span(column), f"two columns are headed `{heading}`", hint)
                self.ignored.add(column)

    def _match_plain(self) -> None:
        """A heading that is not the field's own name is taken only if no other column could be meant."""
        for read in (self.headings.plain, self.headings.remarked):
            claims: dict[Target, list[int]] = {}
            for column, heading in self._free():
                if (target := read(heading)) and self._is_open(target):
                    claims.setdefault(target, []).append(column)
            for target, columns in claims.items():
                names = [self.sheet.reference(column) for column in columns]
                if len(columns) > 1:
                    message = f"`{target}` could be read from {quoted(names, 'or')}"
                    hint = f"Say which, as in {self.spec.line('columns', {str(target): names[0]})}."
                    self.report.error("sheet", self.sheet.span(columns[0]), message, hint)
                    self.ignored.update(columns)
                self.targets[target] = columns[0]

    def _is_open(self, target: Target) -> bool:
        if target.part:
            return not self._is_filled_whole(target.key) and not self._has_part(target)
        return not self.fills(target.key) and not (target.key == "copies" and self.copies_are_rows)

    def _has_part(self, target: Target) -> bool:
        field = self.fields[target.key]
        parts = (other.part for other in self.targets if other.key == target.key)
        return any(self.headings.item_of(field, part) == target.part for part in parts)

    def _is_filled_whole(self, key: str) -> bool:
        """Beside the counts of a bag, a column of numbers under the bag's own name is only their total."""
        column = self.targets.get(Target(key))
        is_total = column is not None and self.fields[key].shape == "bag" and self.has_numbers(column)
        return key in self._settled or column is not None and not is_total

    def _match_items(self) -> None:
        """A column for each good, under the good's name alone."""
        started = {target.key for target in self.targets if target.part and target not in self._given}
        for column, heading in self._free():
            owners = [
                Target(field.name, item)
                for field in self.fields.values()
                if (item := self.headings.item_of(field, heading))
            ]
            open_ = [target for target in owners if self._is_open(target)]
            open_ = [target for target in open_ if target.key not in started] or open_
            if len(open_) != 1 or self.sheet.texts(column) and not self.holds(self.field_of(open_[0]), column):
                continue
            self.targets[open_[0]] = column
            if open_[0].key in started:  # the bag's other columns have its name in their headings, and this has not
                line = self.spec.line("columns", {str(open_[0]): self.sheet.reference(column)})
                ignoring = self.spec.line("ignore", [self.sheet.reference(column)])
                message = f"`{heading}` may hold `{open_[0]}`, or something else"
                hint = f"If it holds that, write {line}. If not, write {ignoring}."
                self.report.error("sheet", self.sheet.span(column), message, hint)

    def _match_copies(self) -> None:
        """`Count`, `# in deck` or `Anzahl`."""
        found = [column for column in self.unread if self.holds_copies(column) == Certainty.SURE]
        if len(found) == 1:
            self.targets[Target("copies")] = found[0]

    def _drop_totals(self) -> None:
        for target in [target for target in self.targets if target.part]:
            self.targets.pop(Target(target.key), None)

    def _guess_name(self) -> None:
        sheet = self.sheet
        free = [(column, heading) for column, heading in self._free() if sheet.texts(column)]
        plain = [column for column, heading in free if self.headings.is_plain_name(heading)]
        likely = plain or [column for column, heading in free if self.headings.may_be_name(heading)]
        if not likely and free and free[0][0] == sheet.header.filled[0] and self._could_be_names(free[0][0]):
            likely = [free[0][0]]
        self.names = likely[:1]
        names = [sheet.reference(column) for column in likely]
        if not likely:
            kind = self.headings.kind
            message = (
                f"no column holds names, so the items are `{kind}_1`, `{kind}_2` and so on, in the order of the rows"
            )
            hint = f"If that is right, say so with {self.spec.line('name', 'none')}. If not, give a heading there."
            self.report.note("sheet", sheet.span(0), message, hint)
        elif len(likely) > 1 or not plain:
            others = f", and not from {quoted(names[1:], 'or')}" if len(likely) > 1 else ""
            hint = f"If that is right, say so with {self.spec.line('name', names[0])}."
            self.report.note("sheet", sheet.span(likely[0]), f"the names are read from `{names[0]}`{others}", hint)

    def _could_be_names(self, column: int) -> bool:
        texts = self.sheet.texts(column)
        is_each_different = len(set(map(plain_name, texts))) == len(self.sheet.rows)
        return is_each_different and all(text[0].isalpha() and len(text) <= _LONGEST_NAME for text in texts)
