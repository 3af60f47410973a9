"""Finds the files that `display.pictures` names. One that is missing is only a warning: the game can do without it."""

import os
from pathlib import Path

from ..._base import limits
from ..._source.read.nodes import Mapping, Scalar, name_from_label
from .names import Names

_SUFFIXES = (".png", ".jpg", ".jpeg")


def pictures(names: Names, section: Mapping) -> dict[str, Path]:
    """The picture of each item. An item's own file overrides the one in its kind's folder."""
    found: dict[str, Path] = {}
    for key, value in sorted(section, key=lambda pair: pair[0].text not in names.rules.kinds):
        if not isinstance(value, Scalar):
            continue
        home = Path(os.path.realpath(value.span.position.source.name)).parent
        path = home / value.text.strip().replace("\\", "/").replace("\0", " ")
        kind = names.rules.kinds.get(key.text)
        if not _is_inside(names, value, path, home):
            continue
        if kind and os.path.isdir(path):
            files = {
                name_from_label(one.stem): one for one in sorted(path.iterdir()) if one.suffix.lower() in _SUFFIXES
            }
            own = {name: files[name] for name in kind.as_written.index if name in files}
        elif not kind and os.path.isfile(path):
            own = {key.text: path}
        else:
            hint = "A path starts from the folder of the file that names it."
            names.report.warning(
                "missing-file", value.span, f"there is no {'folder' if kind else 'file'} `{value.text}`", hint
            )
            continue
        for name, file in own.items():
            if _is_inside(names, value, file, home) and _is_a_picture(names, value, file):
                found[name] = Path(os.path.realpath(file))
    return found


def _is_inside(names: Names, value: Scalar, path: Path, home: Path) -> bool:
    if not (is_inside := Path(os.path.realpath(path)).is_relative_to(home)):
        message = f"`{path.name}` lies outside the folder of this file"
        names.report.error("outside-folder", value.span, message, "Move the pictures into the game's folder.")
    return is_inside


def _is_a_picture(names: Names, value: Scalar, path: Path) -> bool:
    if path.suffix.lower() not in _SUFFIXES or not os.path.isfile(path):
        names.report.error("not-rules", value.span, f"`{path.name}` is not a picture", "Name a .png or .jpg file.")
    elif path.stat().st_size > limits.PICTURE_SIZE.value:
        message = f"`{path.name}` is {limits.over(limits.PICTURE_SIZE)}"
        names.report.error("limit", value.span, message, "Save it smaller: 1,000 pixels across are plenty.")
    else:
        return True
    return False
