"""Finds the characters that no installed font has. Typst would print them as empty boxes, and say nothing."""

import unicodedata
from collections.abc import Iterable
from itertools import islice
from typing import Any

from ..._base.diagnostics import UsageError
from ..._base.wording import listed

FAMILIES = ["DejaVu Sans", "Arial", "Helvetica", "Libertinus Serif", "DejaVu Sans Mono"]
"""The last two come with Typst, and have Cyrillic, Greek and the common symbols. After these, any font will do."""
_CJK = ("CJK", "HIRAGANA", "KATAKANA", "HANGUL", "BOPOMOFO", "IDEOGRAPHIC", "FULLWIDTH", "HALFWIDTH")
_SCRIPTS_OF_TWO_WORDS = ("OLD", "TAI", "OL", "MEETEI", "CANADIAN", "EGYPTIAN", "LINEAR")
_FIRST_JOINED, _LAST_JOINED = "\u0600", "\u109f"
"""From Arabic, through the scripts of India, to Myanmar."""
_MATHS_FONT = b"NewCMMath"
_NO_SCRIPT = "the font that you typed it in"


def installed() -> Any:
    import typst

    return typst.Fonts()


def require(texts: Iterable[str], fonts: Any) -> None:
    """Raises UsageError, with the fonts to install, unless every character can be printed."""
    first_text: dict[str, str] = {}
    for text in texts:
        if not text.isascii():
            first_text |= {character: text for character in text if character not in first_text}
    by_font: dict[str, list[str]] = {}
    for character in filter(_needs_a_glyph, first_text):
        by_font.setdefault(_font_for(character), []).append(character)

    lines = []
    for font, characters in by_font.items():
        if not _can_print(characters, fonts):
            missing = list(islice((one for one in characters if not _can_print([one], fonts)), 4)) or characters[:1]
            shown = listed(f"{one} (U+{ord(one):04X})" for one in missing)
            lines.append(f"No installed font has {shown}, as in `{first_text[missing[0]][:40]}`. Install {font}.")
    if lines:
        raise UsageError("\n".join([*lines, "Nothing was written, since the kit would show empty boxes."]))


def _needs_a_glyph(character: str) -> bool:
    is_invisible = unicodedata.category(character) in ("Cc", "Cf", "Cs", "Zs", "Zl", "Zp")
    return not (character.isascii() or is_invisible or "VARIATION SELECTOR" in unicodedata.name(character, ""))


def _font_for(character: str) -> str:
    """The Noto family has a font for each script, which is named as Unicode names the script."""
    words = unicodedata.name(character, "").replace("-", " ").split()
    category = unicodedata.category(character)
    if not words:
        return _NO_SCRIPT if category == "Co" else "the font Noto Color Emoji, in its latest version"
    if words[0] in _CJK or "\u3000" <= character <= "\u33ff":
        return "the font Noto Sans CJK (on Debian and Ubuntu, fonts-noto-cjk)"
    if category[0] == "S" and (character >= "\U0001f1e6" or unicodedata.east_asian_width(character) == "W"):
        return "the font Noto Color Emoji (on Debian and Ubuntu, fonts-noto-color-emoji)"
    if words[0] == "MATHEMATICAL" or category == "Sm":
        script = " Math"
    elif category[0] == "S" or words[0] in ("CIRCLED", "DINGBAT", "NEGATIVE", "PARENTHESIZED"):
        script = " Symbols and Noto Sans Symbols 2"
    elif words[0] in ("LATIN", "GREEK", "CYRILLIC", "COMBINING", "MODIFIER") or "\u2000" <= character <= "\u2e7f":
        script = ""
    else:
        script = " " + " ".join(words[: 2 if words[0] in _SCRIPTS_OF_TWO_WORDS else 1]).title()
    return f"the font Noto Sans{script} (on Debian and Ubuntu, fonts-noto-core)"


def _can_print(characters: list[str], fonts: Any) -> bool:
    """PDF/A forbids a missing glyph, so under that standard Typst does report one."""
    import typst

    escaped = " ".join(f"\\u{{{ord(character):x}}}" for character in characters)
    families = ", ".join(f'"{family}"' for family in FAMILIES)
    source = f'#text(font: ({families}), "{escaped}")'
    try:
        pdf: Any = typst.Compiler(source.encode(), font_paths=fonts).compile(format="pdf", pdf_standards="a-2b")
    except typst.TypstError as error:
        return "could not be displayed" not in str(error)
    # The maths font that comes with Typst has the letters of some scripts, but cannot join them into words.
    must_join = any(_FIRST_JOINED <= character <= _LAST_JOINED for character in characters)
    return not (must_join and _MATHS_FONT in pdf)
