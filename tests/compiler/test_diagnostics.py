import json
import re
import shlex
from pathlib import Path

import jsonschema
import pytest
from support import ROOT, completed, mistakes, needed, write

from charon._authoring.check.codes import codes

MARKED = sorted((Path(__file__).parents[1] / "data" / "mistakes").glob("*.yaml"))


@pytest.mark.parametrize("path", MARKED, ids=lambda path: path.stem)
def test_each_marked_mistake_is_reported_once_at_its_column(path, cli):
    expected = [
        (number, line.index(mark[2]) + 1, mark[1])
        for number, line in enumerate(path.read_text().split("\n"), 1)
        if (mark := re.search(r"# error: (\S+) at (.*)", line))
    ]
    found = cli("check", path, "--format", "json").json["diagnostics"]
    assert sorted((one["line"], one["column"], one["code"]) for one in found) == expected


@pytest.mark.parametrize("name", codes())
def test_each_codes_wrong_example_gives_it_and_its_right_one_is_clean(name, cli, folder):
    code = codes()[name]
    for file, text in code.files.items():
        write(file, text)
    for example, is_wrong in ((code.wrong, True), (code.right, False)):
        first, *flags = code.command.split()
        words = shlex.split(example)[1:] if example.startswith("charon ") else [first, "game.yaml", *flags]
        Path("game.yaml").write_bytes(completed(example).encode("cp1252" if "Windows-1252" in example else "utf-8"))
        ran = cli(*words, *["--strict"] * (words[0] == "check"))
        assert (ran.status, f"[{name}]" in ran.out + ran.err) == (int(is_wrong), is_wrong), ran.out + ran.err
    assert code.wrong.splitlines()[0] in cli("explain", name).out


def test_every_code_in_the_source_is_explained():
    source = "\n".join(path.read_text() for path in (ROOT / "interpreter").rglob("*.py"))
    used = set(re.findall(r'\b(?:refuse|diagnostic|report\.(?:error|warning|note|unknown))\(\s*"([a-z-]+)"', source))
    assert len(used) > 35 and used <= set(codes())


def test_a_message_shows_the_line_a_caret_and_the_fix():
    (found,) = mistakes("play: |\n  for p in players:\n    p.cions += 1")
    assert str(found) == (
        "game.yaml:3:7: error: a player has no `cions` [unknown-name]\n"
        "    3 |     p.cions += 1\n"
        "      |       ^^^^^\n"
        "  hint: Did you mean `coins`?"
    )


@pytest.mark.parametrize(
    ("text", "code", "words"),
    [
        ("play: for p in players: p.coins = 1", "unquoted-text", "play: |"),
        ("play:\n  for p in players:\n    p.coins = 1\n    p.coins = 2", "unquoted-text", "play: |"),
        ("functions:\n  everyone: [p for p in players]", "unquoted-text", "everyone: |"),
        ("functions:\n  few: {1, 2}", "unquoted-text", "few: |"),
        ("functions:\n  all: *stars", "unquoted-text", "quotes"),
        ("functions:\n  no: !true", "unquoted-text", "`not`"),
        ("functions: {most: max(1, 2)}", "unquoted-text", "in quotes"),
        ("play: p1.coins = #3", "syntax", "drops everything"),
        ("params: {fast: {default: on}}", "wrong-shape", "Write `true`"),
        ("result:\n\xa0\xa0score: 1", "odd-character", "no-break space"),
        ("play: |\n  for p in players:\n  \tp.coins = 1", "tab", "spaces"),
        ("play: p1.cоins = 1", "unknown-name", "Cyrillic"),
        ("```yaml\nplayers: 2\n```", "yaml", "backticks"),
        ("play: |\n  if true: pass", "syntax", "write `skip`"),
        ("kinds: {card: {items: 3..35}}", "wrong-shape", "`numbered: 3..35`"),
        ("kinds: {card: {items: 1-10}}", "wrong-shape", "`numbered: 1..10`"),
        ("kinds: {card: {items: [3, 4, 5]}}", "bad-name", "`numbered: 3..5`"),
        ("kinds: {card: {numbered: 5..1}}", "bad-value", "from low to high"),
        ("kinds: {card: {numbered: 1..player_count}}", "bad-value", "every player count"),
        ("kinds: {card: {numbered: 0..3000}}", "limit", "3,000"),
        ("kinds: {card: {numbered: 1..3, items: {2: {copies: 2}}}}", "unknown-name", "card_2"),
        ("kinds: {a: {items: [x]}, b: {items: [y]}, c: {combine: [a, b], numbered: 1..2}}", "duplicate", "own"),
        ("Players: 2", "unknown-key", "Capital and small"),
        ("play: !!python/object/apply:os.getcwd []", "unquoted-text", "no tags"),
    ],
)
def test_a_trap_is_named_with_its_fix(text, code, words):
    found = next(one for one in mistakes(text) if one.severity == "error")
    assert found.code == code and words in found.message + found.hint


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        ("play: |\n  for p in players:\n    p chooses:\n      pay if p.coins > 0", 3, "p1 has no legal move here"),
        ("play: p1.coins -= 2\ninvariants:\n  solvent: p1.coins >= 0", 3, "p1.coins is -2"),
        ("play: |\n  let waiting = [p1]\n  remove p2 from waiting", 3, "takes p2 from `waiting`, which holds [p1]"),
        ("play: |\n  p1.coins = 1\n  loop:\n    for p in players: p.coins = 2", 3, "does not end"),
        ("play: |\n  loop:\n    p1 chooses:\n      wait", 3, "does not end"),
        ("limits: {steps: 9000}\nplay: 'loop: roll d from 1..6'", 2, "does not end"),
        ("players: 2-3\nplay: p1.coins = 1 / (3 - player_count)", 2, "which is 0"),
    ],
)
def test_a_mistake_in_play_has_its_line_its_values_and_a_command_that_repeats_it(text, line, words, cli):
    write("my game.yaml", completed(text))
    (found,) = cli("check", "my game.yaml", "--format", "json").json["diagnostics"]
    assert found["line"] == line and words in found["message"]
    again = cli(*shlex.split(found["hint"].partition("To repeat it: charon ")[2]), "--format", "json")
    assert again.status == 1 and again.json["diagnostics"][0]["message"] == found["message"]
    assert cli("check", "my game.yaml", "--games", 0).status == 0


def test_legal_moves_that_read_another_hand_are_found(cli):
    rules = """
        kinds: {card: {items: [a, b, c, d, e]}}
        state:
          game: {deck: {type: set of card, start: card, seen_by: nobody}}
          player: {hand: {type: set of card, seen_by: owner}, coins: int}
        play: |
          for p in players: deal 1 from deck to p.hand
          p1 chooses:
            name(c in card where c not in WHOSE.hand)
    """
    assert mistakes(rules.replace("WHOSE", "p1")) == []
    write("game.yaml", completed(rules.replace("WHOSE", "p2")))
    (found,) = cli("check", "game.yaml", "--format", "json").json["diagnostics"]
    assert (found["code"], found["line"]) == ("peeking", 7)
    assert "[peeking]" in cli(*shlex.split(found["hint"].partition("To repeat it: charon ")[2])).out


def test_folders_parts_and_other_yaml(cli):
    write("games/one/game.yaml", completed("include: [parts/prizes.yaml]\nplay: p1.coins = prize"))
    write("games/one/parts/prizes.yaml", "params: {prize: three}")
    write("games/two.yaml", "extends: one/game.yaml")
    write("games/compose.yaml", "services: [not, a, game")
    for named in (".", "games/one/parts/prizes.yaml"):
        found = cli("check", named, "--format", "json").json["diagnostics"]
        assert [(one["file"], one["line"], one["column"]) for one in found] == [("games/one/parts/prizes.yaml", 1, 17)]
    Path("empty").mkdir()
    assert cli("check", "empty").status == 2


def test_warnings_fail_only_with_strict(cli):
    write("game.yaml", completed("params: {prize: 3}"))
    assert [cli("check", "game.yaml", *flag).status for flag in ([], ["--strict"])] == [0, 1]


def test_sarif_and_annotations(cli):
    write("a,b: 100%.yaml", completed("play: p1.coins = coins\nplay: x"))
    lines = cli("check", ".", "--format", "github").out.splitlines()
    assert lines[0].startswith(
        "::error file=a%2Cb%3A 100%25.yaml,line=1,col=18,endColumn=23,title=unknown-name::nothing"
    )
    assert "%0A" in lines[0] and len(lines) == 3
    log = cli("check", ".", "--format", "sarif").json
    (run,) = log["runs"]
    assert [run["tool"]["driver"]["rules"][one["ruleIndex"]]["id"] for one in run["results"]] == [
        "unknown-name",
        "duplicate",
    ]
    assert run["results"][0]["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] == "a%2Cb%3A%20100%25.yaml"


def test_sarif_fits_its_schema(cli):
    schema = ROOT / "build" / "sarif-schema.json"
    needed(schema.exists(), "SARIF's schema is missing: `make sarif-schema` fetches it")
    for game in (*MARKED, "pig"):
        jsonschema.validate(cli("check", game, "--format", "sarif").json, json.loads(schema.read_text()))


@pytest.mark.parametrize("flags", [[], ["--tests"]])
def test_the_schema_is_valid_and_describes_every_key(flags, cli):
    def undescribed(node):
        if isinstance(node, dict):
            properties = node.get("properties", {}) if "type" in node or len(node) < 4 else {}
            yield from (key for key, value in properties.items() if not value.keys() & {"description", "$ref"})
            yield from (key for value in node.values() for key in undescribed(value))

    schema = json.loads(cli("schema", *flags).out)
    jsonschema.Draft202012Validator.check_schema(schema)
    assert list(undescribed(schema)) == []


def test_show_gives_truths_and_numbers_however_they_are_spelt_and_text_as_text(cli):
    rules = """
        name: 1830
        doc: TRUE
        params: {fast: TRUE, prize: {default: +3, max: 010, doc: 007}, slow: {by_players: {2: "False"}}}
        kinds:
          side: {items: [TRUE, other]}
          card:
            fields: {rare: {type: bool, default: FALSE}, cost: int, face: side}
            items:
              bond: {label: 007, doc: true, rare: True, cost: 007, face: TRUE, copies: 02}
        display: {labels: {coins: 12}}
    """
    write("game.yaml", completed(rules))
    shown = cli("show", "game.yaml", "--format", "json").json
    wanted = {
        "name": "1830",
        "doc": "TRUE",
        "params": {
            "fast": True,
            "prize": {"default": 3, "max": 10, "doc": "007"},
            "slow": {"by_players": {"2": False}},
        },
        "display": {"labels": {"coins": "12"}},
    }
    assert json.dumps({key: shown[key] for key in wanted}) == json.dumps(wanted)
    card = shown["kinds"]["card"]
    assert card["fields"]["rare"]["default"] is False and shown["kinds"]["side"]["items"] == ["TRUE", "other"]
    bond = {"label": "007", "doc": "true", "rare": True, "cost": 7, "face": "TRUE", "copies": 2}
    assert json.dumps(card["items"]["bond"]) == json.dumps(bond)
    write("again.yaml", cli("show", "game.yaml").out)
    assert cli("show", "again.yaml", "--format", "json").json == shown
