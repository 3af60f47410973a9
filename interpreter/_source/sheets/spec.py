"""What the rules say about one sheet, under `from`."""

import codecs
import re

from ..._base.diagnostics import Report, refuse
from ..read.nodes import Mapping, Node, Scalar, Sequence, scalars
from ..schema import validate
from .words import Data, in_yaml

_ENCODING = re.compile(r"cp\d+|iso8859-\d+|mac-\w+|koi8-\w|shift_jis|euc_\w+|gb\w+|big5|utf-.*")


class SheetSpec:
    """One file and how to read it. `keys` are the keys of the long form. A bare file name has none."""

    def __init__(self, file: Scalar, keys: Mapping) -> None:
        self.file = file
        self.keys = keys

    def names(self, key: str) -> list[Scalar]:
        return scalars(self.keys.get(key))

    @property
    def encoding(self) -> str:
        written = self.keys.scalar("encoding")
        if written is None:
            return ""
        try:
            codec = codecs.lookup(written.text).name
        except (LookupError, ValueError):
            codec = ""
        if not _ENCODING.fullmatch(codec):
            hint = "Write one such as `windows-1252`, `windows-1251`, `mac-roman` or `shift-jis`."
            raise refuse("bad-value", written.span, f"no encoding is called `{written.text}`", hint)
        return written.text

    def line(self, key: str, value: Data) -> str:
        """What to write so that the rules say this too, with all that the key says already."""
        if not self.keys.entries:
            return f"`from: {in_yaml({'file': self.file.text, key: value})}`"
        old = self.keys.get(key)
        if old is not None and key in ("columns", "means", "ignore", "skip", "keep", "set"):
            value = _joined(_data(old), value)
        return f"`{key}: {in_yaml(value)}` under `from`"


def sheet_specs(items: Mapping, report: Report) -> list[SheetSpec]:
    """One for each file under the `from` of these items."""
    holder = Mapping(items.span)
    errors_before = report.error_count
    holder.put(*items.entries["from"])
    validate(holder, "rules", report, part="items")
    if report.error_count > errors_before:
        report.stop_on_errors()
    node = items.entries["from"][1]
    found = []
    for entry in node.items if isinstance(node, Sequence) else [node]:
        keys = entry if isinstance(entry, Mapping) else Mapping(entry.span)
        files = scalars(keys.get("file") if isinstance(entry, Mapping) else entry)
        if not files:
            raise refuse("missing-key", entry.span, "this does not name a sheet", "Write `file: cards.csv` here.")
        found += [SheetSpec(file, keys) for file in files]
    if not found:
        raise refuse("missing-key", node.span, "this does not name a sheet", "Write `from: cards.csv`.")
    return found


def _data(node: Node) -> Data:
    if isinstance(node, Mapping):
        return {key.text: _data(value) for key, value in node}
    return [_data(item) for item in node.items] if isinstance(node, Sequence) else node.text


def _joined(old: Data, new: Data) -> Data:
    if isinstance(old, dict) and isinstance(new, dict):
        return old | {key: _joined(old[key], value) if key in old else value for key, value in new.items()}
    if isinstance(new, list):
        return [*(old if isinstance(old, list) else [old]), *new]
    return new
