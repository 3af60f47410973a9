"""Trial games that have passed are not played again, unless something that they depend on has changed."""

import pytest
from support import completed, write

import charon
from charon._base import verdict
from charon._knowledge.random_testing import RandomTester

RULES = """
    players: 2-3
    params: {dealt: 1}
    include: [cards.yaml]
    state:
      game: {deck: {type: bag of card, start: copies(card), seen_by: nobody}}
      player: {coins: int, hand: set of card}
    play: deal dealt from deck to p1.hand
"""
CARDS = "format: 1\nkinds: {card: {items: {ace: {copies: 3}}}}"


@pytest.fixture
def played(folder, tmp_path, monkeypatch):
    """The seed of each trial game that was played. The cache starts empty."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    write("game.yaml", completed(RULES))
    write("cards.yaml", CARDS)
    seeds = []
    play = RandomTester.play

    def counted(trials, seed, *more):
        seeds.append(seed)
        play(trials, seed, *more)

    monkeypatch.setattr(RandomTester, "play", counted)
    return seeds


@pytest.mark.parametrize("command", ["check", "run"])
def test_the_same_rules_are_tried_once(command, played, cli):
    first = cli(command, "game.yaml", "--seed", 1)
    assert first.status == 0 and played
    played.clear()
    assert cli(command, "game.yaml", "--seed", 1) == first and played == []


@pytest.mark.parametrize("command", ["check", "run"])
def test_a_pass_hides_no_mistake_that_a_change_brings_and_a_failure_is_found_again(command, played, cli):
    assert cli(command, "game.yaml").status == 0
    for _ in range(2):
        ran = cli(command, "game.yaml", "--set", "dealt=2")
        assert ran.status == 1 and "[lost-copies]" in ran.out + ran.err


def test_a_comment_that_allowed_something_counts(played):
    rules = completed(RULES).replace("dealt: 1", "dealt: 2")
    write("game.yaml", rules.replace("p1.hand", "p1.hand  # charon: ignore lost-copies"))
    charon.load("game.yaml")
    write("game.yaml", rules)
    with pytest.raises(charon.RulesError, match="lost-copies"):
        charon.load("game.yaml")


@pytest.mark.parametrize(
    ("command", "flags"),
    [("check", "--games 3"), ("check", "--seed 2"), ("check", "--players 3"), ("run", "--players 3")],
)
def test_other_settings_are_tried_anew(command, flags, played, cli):
    cli(command, "game.yaml")
    played.clear()
    assert cli(command, "game.yaml", *flags.split()).status == 0 and played


def test_so_is_a_changed_include_and_another_charon(played, monkeypatch):
    charon.load("game.yaml")
    write("cards.yaml", CARDS.replace("3", "4"))
    charon.load("game.yaml")
    monkeypatch.setattr(verdict, "_code_digest", lambda: "another commit")
    charon.load("game.yaml")
    assert played == [1, 2] * 3
