"""Which files the rules may reach, and how a name or a path finds one."""

import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from ... import rules
from ..._base import inputs, limits
from ..._base.diagnostics import UsageError, refuse, too_big
from ..._base.source import Source
from ..._base.wording import closest, listed, suggest
from ..read.nodes import Scalar
from ..read.text import decode, read_bytes, source_of

if TYPE_CHECKING:
    from ..sheets.naming import NamedRow

BUNDLED = Path(rules.__file__).resolve().parent
YAML_SUFFIXES = (".yaml", ".yml")
_SECTIONS = "format|extends|players|params|board|kinds|state|play|phases|functions|procedures|moves|invariants|result"


def _key_pattern(keys: str) -> re.Pattern[str]:
    """Finds a top-level key without parsing, so that it works on broken files."""
    return re.compile(rf"""(?:^|\A\s*\{{(?:[^\n]*,)?\s*|\A\s*\{{[\s\S]*\n\s+)["']?(?:{keys})["']?\s*:""", re.M | re.I)


_RULE_KEY = _key_pattern(f"{_SECTIONS}|strategies|measures|display|phrases|joining_words")
_GAME_KEY = _key_pattern("extends|players|play")
_TESTS_KEY = _key_pattern("tests")
_RULES_KEY = _key_pattern("rules")


def role_of(source: Source) -> str:
    """What a YAML file is: "tests", "game" (or variant), "part" (to be included) or "other"."""
    text = source.text
    if indent := re.match(r"(?: *+(?:#.*+|---)?\n)*+( +)\w", text):
        text = re.sub(rf"(?m)^{indent[1]}", "", text)
    if _TESTS_KEY.search(text) and _RULES_KEY.search(text):
        return "tests"
    return "game" if _GAME_KEY.search(text) else "part" if _RULE_KEY.search(text) else "other"


def bundled(folder: Path = BUNDLED) -> dict[str, Path]:
    paths = sorted(folder.glob("*.yaml"))
    return {path.stem: path for path in paths if role_of(decode(path.read_bytes(), path.name)) == "game"}


def bundled_path(name: str) -> Path | None:
    candidates = (folder / f"{name}.yaml" for folder in (BUNDLED, BUNDLED / "variants"))
    return next((path for path in candidates if name.isidentifier() and os.path.isfile(path)), None)


def language_path(name: str) -> Path | None:
    """The bundled file of joining words that `phrases/en` names."""
    path = BUNDLED / f"{name}.yaml"
    return path if re.fullmatch(r"phrases/\w+", name) and os.path.isfile(path) else None


def find(name: str | os.PathLike[str]) -> Path:
    """The file that the user means by a path or by a bundled game's or variant's name."""
    path = Path(name)
    if found := path if os.path.isfile(path) else bundled_path(str(name)):
        inputs.add(found)
        return found
    if os.path.isdir(path):
        raise UsageError(f"{name} is a folder. Name a rule file in it.")
    games = list(bundled())
    guess = closest(str(name), [*games, *bundled(BUNDLED / "variants")]) or closest(path.name, _neighbours(path))
    guess = f"{name}.yaml" if os.path.isfile(f"{name}.yaml") else guess
    raise UsageError(
        f"There is no file or bundled game called {name}. {f'Did you mean {guess}? ' if guess else ''}"
        f"The bundled games are {listed(games, most=50)}."
    )


def _neighbours(path: Path) -> list[str]:
    try:
        return sorted(other.name for other in path.parent.iterdir() if other.suffix == path.suffix)
    except (OSError, ValueError):
        return []


def shown(path: Path) -> str:
    """A path as messages give it: from the working folder, where it lies below that."""
    full = Path(os.path.abspath(path))
    return (full.relative_to(Path.cwd()) if full.is_relative_to(Path.cwd()) else full).as_posix()


def name_from(folder: Path, rules: Path) -> str:
    """A bundled game by its name, and any other by its path from the folder."""
    if rules.resolve().parent in (BUNDLED, BUNDLED / "variants"):
        return rules.stem
    try:
        return Path(os.path.relpath(rules.resolve(), folder.resolve())).as_posix()
    except ValueError:  # on another drive
        return rules.resolve().as_posix()


class Files:
    """Reads the files of one game, and keeps them within the folders allowed.

    Includes and sheets lie in or below their game's folder or `allowed`. A variant's base may lie anywhere, unless
    `confined`: then it lies in those folders or below the working folder. `unsaved` stands in for files on disk.
    """

    def __init__(
        self,
        allowed: Iterable[str | os.PathLike[str]] = (),
        confined: bool = False,
        unsaved: Mapping[Path, str] | None = None,
    ) -> None:
        self.allowed = [Path(folder).resolve() for folder in allowed]
        self.confined = confined
        self.unsaved = unsaved or {}
        self.read: list[Path] = []
        self.rows: dict[tuple[str, str], NamedRow] = {}
        """The row of each item that came from a sheet, by its kind and name."""

    def data(self, path: Path, limit: limits.Limit = limits.FILE_SIZE) -> bytes:
        self.read.append(path.resolve())
        inputs.add(path)
        return read_bytes(path, shown(path), limit)

    def source(self, path: Path) -> Source:
        if (text := self.unsaved.get(path.resolve())) is not None:
            self.read.append(path.resolve())
            return source_of(text, shown(path))
        return decode(self.data(path), shown(path))

    def base(self, name: Scalar, beside: Path) -> Path:
        """The game that `extends` or a rule test's `rules` names."""
        text = name.text.strip()
        if found := bundled_path(text):
            return found
        if not text.lower().endswith(YAML_SUFFIXES):
            hint = suggest(
                text, bundled(), f"Write a path that ends in .yaml, or one of: {listed(bundled(), 'or', 50)}."
            )
            raise refuse("missing-file", name.span, f"no bundled game is called `{text}`", hint)
        roots = [beside.resolve().parent, Path.cwd().resolve(), BUNDLED] if self.confined else None
        return self.reach(name, beside, roots, YAML_SUFFIXES)

    def included(self, name: Scalar, beside: Path, home: Path) -> Path:
        text = name.text.strip()
        if found := language_path(text):
            return found
        if re.fullmatch(r"phrases/\w+", text):
            known = [f"phrases/{path.stem}" for path in sorted((BUNDLED / "phrases").glob("*.yaml"))]
            hint = f"Write {listed(known, 'or')}, or the path of a file of your own, which ends in .yaml."
            raise refuse("missing-file", name.span, f"no bundled file is called `{text}`", hint)
        return self.part(name, beside, home, YAML_SUFFIXES)

    def part(self, name: Scalar, beside: Path, home: Path, suffixes: tuple[str, ...]) -> Path:
        return self.reach(name, beside, [home], suffixes)

    def reach(self, name: Scalar, beside: Path, roots: list[Path] | None, suffixes: tuple[str, ...]) -> Path:
        text = name.text.strip().replace("\\", "/").replace("\0", " ")
        if len(self.read) >= limits.FILES.value:
            raise too_big(limits.FILES, name.span, "this file", "Join some of the files.")
        path = Path(os.path.realpath(beside.resolve().parent / text))
        if roots is not None and not any(path.is_relative_to(root) for root in (*roots, *self.allowed)):
            hint = "Move the file into the game's folder, or allow its folder with `--allow FOLDER`."
            raise refuse("outside-folder", name.span, f"`{text}` lies outside the folders that may be read", hint)
        if not os.path.isfile(path) and path not in self.unsaved:
            hint = suggest(path.name, _neighbours(path), "A path starts from the folder of the file that names it.")
            raise refuse("missing-file", name.span, f"there is no file `{text}`", hint)
        if path.suffix.lower() not in suffixes:
            hint = f"Name a file that ends in {listed(suffixes, 'or')}."
            raise refuse("not-rules", name.span, f"`{text}` is not a file of the kind that belongs here", hint)
        return path
