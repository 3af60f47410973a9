"""Text as the editor holds it. The checker reads it with its accents composed, so their columns can differ."""

import re
from bisect import bisect_right

from pygls.workspace import PositionCodec, TextDocument

from ..._source.read.text import source_of

LINE_END = re.compile(r"\r\n?|\n")


class Document(TextDocument):
    @property
    def lines(self) -> list[str]:
        """pygls would also end a line at a form feed or U+2028, where the protocol does not."""
        return re.findall(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+", self.source)


def _columns(text: str) -> int:
    return len(source_of(text, "").text)


def editors_column(line: str, column: int, codec: PositionCodec) -> int:
    """A letter and its accents are never parted."""
    end = bisect_right(range(len(line) + 1), column, key=lambda at: _columns(line[:at])) - 1
    return int(codec.client_num_units(line[:end]))


def checkers_column(line: str, column: int, codec: PositionCodec) -> int:
    end = bisect_right(range(len(line) + 1), column, key=lambda at: codec.client_num_units(line[:at])) - 1
    return _columns(line[:end])
