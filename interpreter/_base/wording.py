"""Small pieces of English that messages share."""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator

_LOOKALIKES = str.maketrans("аеорсухіјѕкАВЕКМНОРСТХοΑΒΕΗΙΚΜΝΟΡΤΧ", "aeopcyxijskABEKMHOPCTXoABEHIKMNOPTX")


def told_apart(names: Iterable[str]) -> Iterator[str]:
    """A name that comes again gets a number."""
    seen = Counter[str]()
    for name in names:
        seen[name] += 1
        yield name if seen[name] == 1 else f"{name} ({seen[name]})"


def listed(words: Iterable[object], joint: str = "and", most: int = 12) -> str:
    shown = [str(word) for word in words]
    if len(shown) > most:
        return f"{', '.join(shown[:most])} {joint} {len(shown) - most} more"
    return f"{', '.join(shown[:-1])} {joint} {shown[-1]}" if len(shown) > 1 else "".join(shown)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def a(noun: str) -> str:
    return f"{'an' if noun[:1].lower() in 'aeio' else 'a'} {noun}"


def printable(text: str) -> str:
    """The text with nothing in it that a terminal would obey."""
    if text.isprintable():
        return text
    return "".join(
        char if char in "\n\u200c\u200d" or unicodedata.category(char) not in ("Cc", "Cf", "Cs") else "\ufffd"
        for char in text.replace("\t", " ")
    )


def display_width(text: str) -> int:
    """The terminal columns that one line takes, once it is made `printable`."""
    if text.isascii():
        return len(text)
    from wcwidth import wcswidth  # slow to import, and seldom needed

    return wcswidth(printable(text).replace("\n", " "))


def closest(word: str, candidates: Iterable[str]) -> str | None:
    """The candidate that `word` is most likely a typo for; of equals, the first."""
    plain = _fold(word)
    most_edits = 3 if len(plain) > 9 else 2 if len(plain) > 4 else 1
    best = None
    least = most_edits + 0.5
    for candidate in candidates:
        other = _fold(candidate)
        if candidate != word and abs(len(other) - len(plain)) < least and len(set(plain) ^ set(other)) < 2 * least:
            distance = _edit_distance(plain, other)
            if distance < least:
                best = candidate
                least = distance
    return best


def suggest(word: str, candidates: Iterable[str], otherwise: str = "") -> str:
    """A hint for an unknown word: the likely typo, or else `otherwise`, or else the valid choices."""
    choices = list(dict.fromkeys(candidates))
    guess = closest(word, choices)
    if guess is None:
        return otherwise or (f"Write one of: {listed(choices, 'or', 20)}." if choices else "None is declared.")
    if guess.casefold() == word.casefold():
        return f"Did you mean `{guess}`? Capital and small letters differ."
    if _fold(guess) == _fold(word) and (odd := [c for c in word if c not in guess and not c.isascii()]):
        alphabet = unicodedata.name(odd[0], "foreign").split()[0].capitalize()
        return f"Did you mean `{guess}`? The `{odd[0]}` here is {a(alphabet)} letter: type the name again."
    return f"Did you mean `{guess}`?"


def _fold(word: str) -> str:
    return word[:60].translate(_LOOKALIKES).casefold()


def _edit_distance(one: str, other: str) -> float:
    """Damerau-Levenshtein distance, in which the likelier typos cost less: a transposition and a dropped letter."""
    before: list[float] = []
    above = [0.9 * j for j in range(len(other) + 1)]
    for i, char in enumerate(one, 1):
        row = [float(i)]
        for j, wanted in enumerate(other, 1):
            substitution = 0 if char == wanted else 1.05
            cost = min(above[j] + 1, row[-1] + 0.9, above[j - 1] + substitution)
            if i > 1 and j > 1 and char == other[j - 2] and one[i - 2] == wanted:
                cost = min(cost, before[j - 2] + 0.8)
            row.append(cost)
        before = above
        above = row
    return above[-1]
