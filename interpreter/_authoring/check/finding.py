"""File discovery: which files a name, a file or a folder on the command line stands for."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from ..._base.diagnostics import RulesError, UsageError
from ..._base.wording import listed
from ..._source.merge.files import YAML_SUFFIXES, find, role_of
from ..._source.read.text import decode, read_bytes

_SKIPPED_FOLDERS = ("node_modules", "__pycache__", "site-packages")


def role(path: Path) -> str:
    """Whether a file is a game, a part, tests or something else. It need not be saved as UTF-8."""
    try:
        data = read_bytes(path, path.name)
    except RulesError:
        return "other" if not os.access(path, os.R_OK) else _role_of_start(path)
    try:
        return role_of(decode(data, path.name))
    except RulesError:
        return _role_of_start(path)


def _role_of_start(path: Path) -> str:
    with path.open("rb") as file:
        return role_of(decode(file.read(100_000).decode("ascii", "ignore").replace("\0", "").encode(), path.name))


def yaml_files(folder: Path, deep: bool = True) -> Iterator[Path]:
    """The YAML files in a folder, without hidden ones and without links that lead out of the folder."""
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if deep and name[0] != "." and name not in _SKIPPED_FOLDERS)
        for name in sorted(names):
            path = Path(parent, name)
            is_inside = path.is_file() and path.resolve().is_relative_to(folder.resolve())
            if name[0] != "." and path.suffix.lower() in YAML_SUFFIXES and is_inside:
                yield path


def named(names: Iterable[str]) -> tuple[list[Path], list[Path]]:
    """The files that the names stand for, and the folders."""
    paths = [Path(name) if os.path.isdir(name) else find(name) for name in names]
    return [path for path in paths if not path.is_dir()], [path for path in paths if path.is_dir()]


def game_in(name: str) -> Path:
    """A folder stands for its one game, or for the one that is named after it."""
    if not os.path.isdir(name):
        return find(name)
    games = [path for path in yaml_files(Path(name), deep=False) if role(path) == "game"]
    if len(games := [path for path in games if path.stem == Path(name).resolve().name] or games) != 1:
        found = f"Name one of its games: {listed(map(str, games), 'or')}." if games else "It has no game in it."
        raise UsageError(f"{name} is a folder. {found}")
    return find(games[0])


def games_near(path: Path, top: Path | None = None) -> list[Path]:
    """The games in a file's folder, and in those above it up to `top` or the working folder."""
    home, *above = path.resolve().parents
    folders = [home, *(folder for folder in above if folder.is_relative_to((top or Path.cwd()).resolve()))]
    return [other for folder in folders for other in yaml_files(folder, deep=False) if role(other) == "game"]
