"""What each diagnostic's code means, with a wrong and a right example."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import yaml

from ..._base.diagnostics import UsageError
from ..._base.wording import suggest


class Code(NamedTuple):
    """`wrong` and `right` hold sections that take the place of those in the smallest game."""

    says: str
    wrong: str
    right: str
    files: dict[str, str]
    """Other files that the examples need."""
    command: str


@cache
def codes() -> dict[str, Code]:
    entries = yaml.load((Path(__file__).parent / "codes.yaml").read_text(encoding="utf-8"), Loader=yaml.BaseLoader)
    return {
        name: Code(entry["says"], entry["wrong"], entry["right"], entry.get("files", {}), entry.get("command", "check"))
        for name, entry in entries.items()
    }


def explanation(name: str) -> str:
    if name not in codes():
        raise UsageError(f"There is no code `{name}`. {suggest(name, codes())}")
    code = codes()[name]
    parts = [
        *((f"With {file}", text) for file, text in code.files.items()),
        ("Wrong", code.wrong),
        ("Right", code.right),
    ]
    examples = [f"{title}:\n" + "\n".join(f"    {line}" for line in text.splitlines()) for title, text in parts]
    return "\n\n".join([f"{name}: {code.says}", *examples])
