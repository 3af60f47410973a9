"""Finds the rows that are section titles or comments, and tells them from items that have only a name."""

import re

from ..read.sheets import Row
from .cells import whole_number
from .verdict import Certainty, Verdict

_COMMENT = re.compile(r"//|#(?!\d)")
_RULED = re.compile(r"[-=*~_–—]{2,}.*[-=*~_–—]{2}")
_DECORATED = re.compile(r"[-=*~>–—].*|.*[:：]|\[.*\]|【.*】")
_TITLE = "looks like a title or a comment"
_MOST_WORDS_IN_A_NAME = 4


def title_verdicts(header: Row, rows: list[Row], names: list[int]) -> dict[Row, Verdict]:
    bare = {row: text for row in rows if (text := _only_text(row))}
    found = {}
    for row in rows:
        first = row[row.filled[0]]
        if first.startswith("//") or row in bare and (_COMMENT.match(first) or _RULED.fullmatch(first)):
            found[row] = Verdict("is a comment or a title", Certainty.SURE)
        elif first.startswith("# "):
            found[row] = Verdict(_TITLE, Certainty.LIKELY)
    rows = [row for row in rows if row not in found]
    full = [row for row in rows if row not in bare]
    if not full:
        return found
    # An item with only a name is usual in a sparse sheet, and odd where every other item fills several columns.
    usual = usual_columns(header, full)
    has_small_letters = any(not row[column].isupper() for row in full for column in names or row.filled[:1])
    heads = {row for row, below in zip(rows, rows[1:], strict=False) if row in bare and below not in bare}
    is_in_sections = rows[0] in heads and len(heads) > 1 and heads == bare.keys() - found.keys()
    after_gaps = {row for above, row in zip(rows, rows[1:], strict=False) if row.number > above.number + 1}
    for row in (row for row in rows if row in bare):
        text = bare[row]
        lacking = sum(not row[column] for column in usual)
        stands_out = bool(_DECORATED.fullmatch(text)) or text.isupper() and len(text) > 3 and has_small_letters
        is_set_apart = row in after_gaps and 2 * len(after_gaps) < len(rows)
        is_a_sentence = len(text.split()) > _MOST_WORDS_IN_A_NAME
        signs = stands_out or is_set_apart or lacking > 0 and (is_in_sections or is_a_sentence)
        if stands_out and row in heads and (is_in_sections or lacking > 1):
            found[row] = Verdict(_TITLE, Certainty.LIKELY)
        elif lacking > 1 or signs and (lacking or row in heads):
            found[row] = Verdict(_TITLE, Certainty.POSSIBLE)
    return found


def usual_columns(header: Row, rows: list[Row]) -> list[int]:
    """Those that nearly every row fills."""
    return [column for column in header.filled if 10 * sum(bool(row[column]) for row in rows) >= 9 * len(rows)]


def _only_text(row: Row) -> str:
    """A column of tick boxes has FALSE beside the titles too."""
    texts = [text for text in row.texts if text and text != "FALSE"]
    return texts[0] if len(texts) == 1 and whole_number(texts[0]) is None else ""
