"""Tells whether a column holds the number of copies."""

import re

from ..read.sheets import Row
from .cells import is_nothing, whole_number
from .failed_cells import is_formula
from .verdict import Certainty
from .words import is_one_edit_apart, plain_name, word_set

_COPIES = word_set(
    "copies qty quantity quantities count anzahl anz stückzahl stück stk exemplare kopien quantité quantite qté qte "
    "exemplaires cantidad copias cópias ejemplares quantità quantita qtà copie quantidade qtd qtde aantal exemplaren "
    "antal antall ilość ilosc kopie sztuk počet darab darabszám mennyiség lukumäärä kpl adet cantitate količina "
    "количество колво копий копии кількість ποσότητα 枚数 数量 數量 张数 張數 個数 매수 수량 장수"
)
# These also head serial numbers, or the amount of something else.
_NUMBERS = word_set(
    "number num no nr nb n x q amount amt qnt qt quant cnt ct copy duplication duplicates duplicate dupes dups freq "
    "frequency multiplicity repeat repeats times occurrences instances pcs pieces supply stock many menge häufigkeit "
    "nombre nbr nbre número numero liczba määrä кол число шт 数"
)
_DECKS = word_set("deck decks box game pile pack stapel spiel jeu paquet mazo baraja mazzo baralho talii колоде")
_IN = word_set("in per im pro dans par en por nel no na w в")
_FILLERS = word_set(
    "of the to print total each how item items card cards de d di der el le karten cartes cartas carte kart карт во"
)
_KNOWN = _COPIES | _NUMBERS | _DECKS | _IN | _FILLERS
_LONG_SERIES = 8


def holds_copies(header: Row, column: int, texts: list[str], kind: str) -> Certainty | None:
    """`texts` are the cells of the column. A first column with no heading is as unclear as one headed `#`."""
    heading = header[column] or ("#" if column == 0 else "")
    if (certainty := _by_heading(heading, kind)) is None:
        return None
    texts = [text for text in texts if not is_nothing(text)]
    counts = [number for text in texts if (number := whole_number(text.strip("xX× "))) is not None]
    if 2 * len(counts) <= len(texts):
        has_odd_numbers = any(text[0].isdigit() or is_formula(text) for text in texts)
        return Certainty.POSSIBLE if certainty == Certainty.SURE and has_odd_numbers else None
    if certainty == Certainty.SURE:
        return Certainty.POSSIBLE if len(counts) > 4 and _counts_up(counts) else certainty
    return None if is_serial(counts) or set(counts) == {1} else certainty


def _by_heading(heading: str, kind: str) -> Certainty | None:
    spelt = re.sub(r"[#№]|(?i:\bn[º°])|×", " num ", heading).replace("-во", "во")
    words = plain_name(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", spelt)).strip("_").split("_")
    own = {kind.lower(), f"{kind.lower()}s"}
    others = [word for word in words if word not in own and word not in _KNOWN]
    if others:  # `Player count` is something else, and `Copies with 2 players` is not
        is_close = any(word in ("copies", "qty") for word in words) or len(words) == 1 and _is_misspelt(words[0])
        return Certainty.POSSIBLE if is_close else None
    is_in_the_deck = not _IN.isdisjoint(words[:-1]) and words[-1] in _DECKS
    if is_in_the_deck or not _COPIES.isdisjoint(words) and (len(words) == 1 or "count" not in words):
        return Certainty.SURE
    return Certainty.POSSIBLE if any(word in _COPIES or word in _NUMBERS for word in words) else None


def _is_misspelt(word: str) -> bool:
    return any(is_one_edit_apart(word, meant) for meant in ("copies", "quantity", "amount"))


def _counts_up(numbers: list[int]) -> bool:
    return numbers == list(range(numbers[0], numbers[0] + len(numbers)))


def is_serial(numbers: list[int]) -> bool:
    """A collector's numbers are all different, or count up. They may start again with each suit."""
    if len(numbers) >= _LONG_SERIES and 10 * len(set(numbers)) >= 9 * len(numbers):
        return True
    steps = [after - before for before, after in zip(numbers, numbers[1:], strict=False)]
    if len(steps) < 2:
        return steps == [1] and numbers[0] > _LONG_SERIES
    return 0 not in steps and 3 * steps.count(1) >= 2 * len(steps)
