"""Line breaks and symbols in a card's text."""

import pytest
from support import game_of

from charon._api import rules_of
from charon._ui.render.svg.faces import faces_of

HIVE = r"""
    kinds:
      good: {items: {honey: , royal_jelly: {label: Gelée royale}, wax: }}
      card:
        fields: {sting: int}
        items:
          bee: {sting: 1, doc: 'Gain [honey].\nPay {wax}.'}
    display:
      symbols: {honey: ⬢, royal_jelly: ♛, sting: ⚔, coins: ¤}
      colors: {wax: "#f0c532"}
"""


@pytest.fixture(scope="module")
def faces():
    return faces_of(rules_of(game_of(HIVE)))


@pytest.mark.parametrize(
    ("written", "read"),
    [
        (r"One.\nTwo. \n Three.", "One.\nTwo.\nThree."),
        ("One.\r\n\r\nTwo.\n", "One.\n\nTwo."),
        ("[honey]{honey} [ Honey ]", "⬢⬢ ⬢"),
        ("[royal jelly] [ROYAL_JELLY] {Gelée royale}", "♛ ♛ ♛"),
        ("2 [sting] for [coins]", "2 ⚔ for ¤"),
        ("Pay [wax].", "Pay wax."),
        ("[sic] {2} [] [honey} [-honey] [2 honey]", "[sic] {2} [] [honey} [-honey] [2 honey]"),
        ("[[honey]]", "[⬢]"),
        (r"C:\\new \t", r"C:\new \t"),
    ],
)
def test_marks_are_read(faces, written, read):
    assert faces.card_text.plain(written) == read


def test_a_face_has_its_text_as_lines_of_words_and_symbols(faces):
    face = faces.of(faces.rules.kinds["card"], 0)
    honey = {"name": "honey", "label": "honey", "symbol": "⬢", "colour": "", "picture": False}
    wax = {"name": "wax", "label": "wax", "symbol": "", "colour": "#f0c532", "picture": False}
    assert face["lines"] == [["Gain ", honey, "."], ["Pay ", wax, "."]]
    assert face["text"] == "Gain ⬢.\nPay wax."
