"""Bundled games with one slip each, and noise. CHARON_THOROUGH multiplies the cases."""

import random
import re
import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import GAMES, LONG, THOROUGH, VARIANTS, mistakes

from charon import RulesError
from charon._authoring.check.check import Request, check_game
from charon._authoring.check.codes import codes
from charon._authoring.check.rule_tests import read_tests
from charon._authoring.check.script import Script
from charon._compiler.checked import checked, examine
from charon._source.merge.files import Files, find
from charon._source.parse.lines import keywords

TOKEN = re.compile(r"\w+|[^\w\s]")


def misspelt(word, stream):
    at = stream.randrange(1, len(word) - 1)
    slips = [
        word[:at] + word[at + 1 :],
        word[:at] + word[at] + word[at:],
        word[:at] + word[at + 1] + word[at] + word[at + 2 :],
    ]
    return stream.choice([slip for slip in (*slips, word[:at] + "q" + word[at + 1 :]) if slip != word])


def mutated(text, stream):
    lines, tokens = text.split("\n"), list(TOKEN.finditer(text))
    at, token = stream.randrange(len(lines) - 1), stream.choice(tokens)
    match stream.randrange(7):
        case 0:
            return text[: token.start()] + text[token.end() :]
        case 1:
            return text[: token.start()] + stream.choice(tokens)[0] + text[token.end() :]
        case 2:
            return text[: token.start()] + misspelt(token[0].ljust(3, "x"), stream) + text[token.end() :]
        case 3:
            del lines[at]
        case 4:
            lines[at : at + 2] = lines[at + 1], lines[at]
        case 5:
            lines[at] = " " * stream.randint(1, 2) + lines[at]
        case 6:
            lines[at] = lines[at][stream.randint(1, 2) :]
    return "\n".join(lines)


def assert_well_formed(found):
    for one in found:
        assert one.code in codes() and one.line >= 1 and one.column >= 1 and one.hint.strip(), one
        assert not re.search(
            r"Token|Traceback|\$END|additionalProperties|anyOf|<[\w.]+ object", str(one.message + one.hint)
        )


@pytest.mark.parametrize("name", [*GAMES, *VARIANTS, "buildings"])
@pytest.mark.long
def test_one_slip_gives_messages_and_no_traceback_or_hang(name):
    path = find(name)
    game = find("charon") if name == "buildings" else path
    for seed in range((5 if name in (*LONG, *VARIANTS) else 12) * THOROUGH):
        text, began = mutated(path.read_text(), random.Random(f"{name} {seed}")), time.process_time()
        try:
            assert_well_formed(check_game(game, Request(games=1), Files(unsaved={path: text})))
        except Exception as error:
            error.add_note(f"seed {seed}")
            raise
        assert time.process_time() - began < 120, f"seed {seed} as good as hangs"


@pytest.mark.long
def test_a_misspelt_name_gets_its_place_and_suggestion_first():
    outcomes = []
    for name in GAMES:
        path, stream = find(name), random.Random(name)
        checker, lines = examine(path, (), {}, Files()).checker, path.read_text().split("\n")
        uses = [
            (*use.position, use.text)
            for use, *_ in checker.names.references
            if use.text.isidentifier() and len(use.text) > 2
        ]
        uses = sorted({(line, column, word) for source, line, column, word in uses if source.name.endswith(path.name)})
        for line, column, word in stream.choices(uses, k=10 * THOROUGH):
            edited = lines[:]
            edited[line - 1] = (
                lines[line - 1][: column - 1] + misspelt(word, stream) + lines[line - 1][column - 1 + len(word) :]
            )
            first = examine(path, (), {}, Files(unsaved={path: "\n".join(edited)})).diagnostics[:1]
            outcomes.append(
                [(d.line, d.column, f"Did you mean `{word}`" in d.hint) for d in first] == [(line, column, True)]
            )
    print(f"{sum(outcomes)} of {len(outcomes)} misspelt names")
    assert sum(outcomes) >= 0.95 * len(outcomes)


YAML_PIECES = [
    *"\n\n\n  :-[]{},#&*!|>'\"%@`?\t\\é",
    ": ",
    "- ",
    "<<",
    "---",
    "a",
    "&a ",
    "*a",
    "1",
    "play",
    "kinds",
    "items",
    "params",
]
YAML_PIECES += [
    "state",
    "board",
    "grid",
    "phases",
    "add",
    "remove",
    "extends: charon",
    "include",
    "from",
    "effects",
    "display",
]
WORDS = [
    *keywords(),
    *"()[],.:=+-*/%<>",
    "..",
    "==",
    "+=",
    "\n  ",
    "\n    ",
    "0",
    "1",
    "x",
    "p",
    "p1",
    "players",
    "coins",
    "p1.coins",
]
WORDS += ["count(", "sum(", "first(", "best(", "p in players", "p1 chooses:\n    go", "pile", "gem", "red"]


@settings(max_examples=300 * THOROUGH)
@given(st.lists(st.sampled_from(YAML_PIECES), max_size=25).map("".join))
@pytest.mark.long
def test_noise_as_yaml(text):
    assert_well_formed(mistakes(f"format: 1\n{text}", games=0))


@settings(max_examples=300 * THOROUGH)
@given(st.lists(st.sampled_from(WORDS), max_size=14).map(" ".join) | st.text(max_size=20))
@pytest.mark.long
def test_noise_as_an_effect(text):
    head = (
        "limits: {steps: 1000}\nkinds: {gem: {items: [red]}}\nstate: {game: {pile: bag of gem}, player: {coins: int}}"
    )
    assert_well_formed(mistakes(f"{head}\nplay: |\n  {text}", games=1))


@pytest.mark.parametrize(
    ("rule", "without"),
    [
        ("(1 if self.site == centre else 2)", "1"),
        ("player_count >= self.min_players", "player_count >= self.min_players - 1"),
        (" and all(z.mines < 3 for z in s.cells)", ""),
        (" if any(targets)", ""),
        ("place(s in targets)", "place(s in targets + [old])"),
        ("if clear in vault then move", "move"),
        ("in discard + row", "in discard"),
        (" where a != b", ""),
        ("              owner.may_swap = false\n", ""),
        ("min(value, 2)", "2"),
        ("max(value, 6)", "6"),
        ("      shuffle order\n", ""),
        ("deal 2 from", "deal 1 from"),
        ("c.building.points == 12", "c.building.points == 11"),
        ("reversed(order)", "order"),
        ("count(there) <= action_capacity", "true"),
        ("    10 * count", "    1 * count"),
        ("    + count(s in z.sites where s.flag == p and s.site == road)", ""),
        ("leader = sole_best", "leader = best"),
        ("sorted(p in order", "sorted(p in players"),
        ("p.from_row < p.row_builds", "true"),
        ("        p.from_row = 0\n", ""),
        ("not has_built(p, c.building) and ", ""),
        ("trade(g in colors)", "trade(g in gem)"),
        ("if g == clear then move", "if false then move"),
        ("if round < rounds then run", "run"),
        ("move all from row to discard", "row = row"),
        ("      for a in area: a.winners = []\n", ""),
        (" where not any(z.stock)", ""),
        ("if any(bag):", "if true:"),
        ("else if any(discard):", "else if false:"),
        ("c.building) and any(discard):", "c.building):"),
        ("players where any(p.hand) chooses", "order where any(p.hand) chooses"),
        ("descending(c.building.points for c in player.built)", '"max(0, [c.building.points for c in player.built])"'),
    ],
)
@pytest.mark.long
def test_charons_rule_tests_fail_without_each_rule(rule, without):
    path = find("charon")
    assert path.read_text().count(rule) == 1
    document = checked(path, files=Files(unsaved={path: path.read_text().replace(rule, without)})).document
    with pytest.raises(RulesError):
        for title, test in read_tests(path.parent / "tests" / "charon.yaml", Files()).tests:
            Script(document, title, test).run(covering=False)
