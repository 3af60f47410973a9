"""OpenDocument's .ods workbooks, through odfdo. Beside its value, each cell holds the text that was shown.

A run of equal rows or cells is stored once, and mostly reaches the end of the tab. odfdo's own `Table.rows` would write
all of those out, so this walks its elements instead.
"""

import datetime
import io
from collections.abc import Iterator

from odfdo import Document, Element

from .tab import CellBudget, Tab

_DEEPEST_STYLE = 20
_MOST_COLUMNS = 16_384


def read_tabs(data: bytes, budget: CellBudget) -> list[Tab]:
    has_shared_styles = "styles.xml" in budget.archive(data).namelist()
    document = Document(io.BytesIO(data))
    styles = _Styles([document.styles.root, document.content.root] if has_shared_styles else [document.content.root])
    return [_TabReader(table, styles, budget).read() for table in document.body.get_elements("table:table")]


class _Styles:
    def __init__(self, roots: list[Element]) -> None:
        self._parents: dict[str, str] = {}
        self._strikes: dict[str, bool] = {}
        self.hidden_tabs: set[str] = set()
        for style in (style for root in roots for style in root.get_elements("*/style:style")):
            name = _attribute(style, "style:name")
            self._parents[name] = _attribute(style, "style:parent-style-name")
            for properties in style.children:
                if line := _attribute(properties, "style:text-line-through-style"):
                    self._strikes[name] = line != "none"
                if _attribute(properties, "table:display") == "false":
                    self.hidden_tabs.add(name)

    def strikes(self, name: str) -> bool:
        for _ in range(_DEEPEST_STYLE):
            if name in self._strikes or not name:
                break
            name = self._parents.get(name, "")
        return self._strikes.get(name, False)


class _TabReader:
    def __init__(self, table: Element, styles: _Styles, budget: CellBudget) -> None:
        self.table = table
        self.styles = styles
        is_hidden = _attribute(table, "table:style-name") in styles.hidden_tabs
        self.tab = Tab(_attribute(table, "table:name"), is_hidden, budget)
        self.merged: list[tuple[range, range]] = []
        self.column_styles: list[str] = []
        for column, columns in _runs(table.get_elements(".//table:table-column"), "columns", 0):
            self.column_styles += [_attribute(column, "table:default-cell-style-name")] * len(columns[:_MOST_COLUMNS])
            if len(self.column_styles) >= _MOST_COLUMNS:
                break

    def read(self) -> Tab:
        for row, numbers in _runs(self.table.get_elements(".//table:table-row"), "rows", 1):
            cells = [(cell, columns) for cell, columns in _runs(row.children, "columns", 0) if _is_filled(cell)]
            self.tab.budget.foresee(len(numbers) * sum(len(columns) for _, columns in cells))
            for number in numbers if cells else ():
                for cell, columns in cells:
                    for column in columns:
                        self.put(number, column, cell, _attribute(row, "table:default-cell-style-name"))
                if _attribute(row, "table:visibility") in ("collapse", "filter"):
                    self.tab.hide(number)
        for numbers, columns in self.merged:
            self.tab.merge(numbers, columns)
        return self.tab

    def put(self, number: int, column: int, cell: Element, row_style: str) -> None:
        paragraphs = [child for child in cell.children if child.tag == "text:p"]
        shown = "\n".join(paragraph.inner_text for paragraph in paragraphs)
        value_type = _attribute(cell, "office:value-type")
        if value_type in ("float", "percentage", "currency") and _attribute(cell, "office:value"):
            self.tab.put_number(number, column, float(_attribute(cell, "office:value")), shown)
        elif value_type == "boolean":
            self.tab.put_truth(number, column, _attribute(cell, "office:boolean-value").lower() == "true")
        elif value_type == "date":
            date = datetime.datetime.fromisoformat(_attribute(cell, "office:date-value"))
            self.tab.put_date(number, column, date, shown)
        elif value_type != "string" and not paragraphs and (formula := _attribute(cell, "table:formula")):
            self.tab.put_uncalculated(number, column, formula.partition("=")[2])
        else:
            self.tab.put_text(number, column, shown or _attribute(cell, "office:string-value"))
        style = _attribute(cell, "table:style-name") or row_style or "".join(self.column_styles[column : column + 1])
        if self.styles.strikes(style) or paragraphs and all(map(self.is_struck_inline, paragraphs)):
            self.tab.strike(number, column)
        height, width = (int(_attribute(cell, f"table:number-{way}-spanned") or 1) for way in ("rows", "columns"))
        if height > 1 or width > 1:
            self.merged.append((range(number, number + height), range(column, column + width)))

    def is_struck_inline(self, paragraph: Element) -> bool:
        struck = [span for span in paragraph.children if self.styles.strikes(_attribute(span, "text:style-name"))]
        return bool(struck) and "".join(span.inner_text for span in struck) == paragraph.inner_text


def _attribute(element: Element, name: str) -> str:
    return element.get_attribute_string(name) or ""


def _runs(elements: list[Element], way: str, start: int) -> Iterator[tuple[Element, range]]:
    """Each element, with the rows or columns that it stands for."""
    for element in elements:
        end = start + int(_attribute(element, f"table:number-{way}-repeated") or 1)
        yield element, range(start, end)
        start = end


def _is_filled(cell: Element) -> bool:
    """A cell that a merged one covers has another tag."""
    has_content = _attribute(cell, "office:value-type") or _attribute(cell, "table:formula") or cell.children
    return cell.tag == "table:table-cell" and bool(has_content)
