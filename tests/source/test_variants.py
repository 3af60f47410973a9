from pathlib import Path

import pytest
from support import GAMES, VARIANTS, loaded, random_states, write

import charon
from charon._authoring.variants.variant_of import variant_text
from charon._compiler.checked import checked
from charon._source.merge.files import Files, find


def diff(cli, text, base="charon"):
    write("variant.yaml", f"extends: {base}\n{text}")
    ran = cli("diff", base, "variant.yaml")
    assert ran.status == 0, ran.err
    return ran.out.splitlines()


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("params: {trade_rate: 2}", "trade_rate: 3 → 2"),
        (
            "params: {bag_per_color: {by_players: {4: 6}}}",
            "bag_per_color: {2: 3, 3-4: 4, 5: 5} → {2: 3, 3: 4, 4: 6, 5: 5}",
        ),
        ("kinds: {card: {items: {depot_a: {cost: {green: 1}}}}}", "depot_a's cost: {yellow: 2, blue: 1} → {green: 1}"),
        ("kinds: {building: {items: {depot: {modifies: {gem_limit: value + 2}}}}}", "depot gains: gem_limit + 2"),
        (
            "phases: {reorder: {by_gems: order = reversed(order)}}",
            "step reorder.by_gems: order = sorted(p in order by -count(p.gems)) → order = reversed(order)",
        ),
        ("add: {params: {tax: 1}}", "new parameter tax: 1"),
        ("add: {kinds: {gem: {items: [pink]}}}", "new gem pink"),
        ("add: {state: {player: {debt: int}}}", "new state player.debt: int"),
        (
            "add: {moves: {build_turn: 'rest: add blue to owner.gems'}}",
            "new moves build_turn: rest: add blue to owner.gems",
        ),
        ("remove: [kinds.area.items.warehouse]", "area warehouse is removed"),
        ("remove: [kinds.area.items.warehouse.modifies.gem_limit]", "warehouse loses: max(gem_limit, 6)"),
    ],
)
def test_each_change_is_told_in_one_line(text, said, cli):
    assert diff(cli, text) == [said]


def test_a_step_goes_where_it_is_put_and_a_move_can_be_removed(cli):
    diff(cli, "add: {phases: {setup: {gift: {before: first_deal, do: 'add blue to p1.gems'}}}}\nremove: [moves.trade]")
    game = charon.load("variant.yaml")
    assert list(cli("show", "variant.yaml", "--format", "json").json["phases"]["setup"])[3:6] == [
        "make_piles",
        "gift",
        "first_deal",
    ]
    assert game.start(1).view(0)["players"][0]["gems"] == {"blue": 1}
    assert "trade" not in cli("run", "variant.yaml", "--bots", "steady").out.replace("trade rate", "")


def test_markdown_and_json(cli):
    diff(
        cli, 'board: {zone: {maps: {mines: "1 1 1 1 1\\n2 3 3 3 2\\n2 3 3 3 2\\n1 2 2 2 1"}}}\nparams: {trade_rate: 2}'
    )
    assert cli("diff", "charon", "variant.yaml", "--format", "markdown").out.splitlines()[:5] == [
        r"- trade\_rate: 3 → 2",
        "- zone's map of mines changes",
        "  ```diff",
        "  - 1 2 2 2 1",
        "  + 1 1 1 1 1",
    ]
    first = cli("diff", "charon", "variant.yaml", "--format", "json").json["differences"][0]
    assert (first["path"], first["before"], first["after"]) == ("params.trade_rate.value", 3, 2)


def test_variants_of_variants_elsewhere_find_the_bases_includes(cli):
    for name in ("charon", "buildings"):
        write(f"base/{name}.yaml", find(name).read_text())
    write("a/one.yaml", "extends: ../base/charon.yaml\nparams: {rounds: 5, gem_limit: 3}")
    write("a/b/two.yaml", "extends: ../one.yaml\nparams: {rounds: 6}")
    assert cli("diff", "charon", "a/b/two.yaml").out == "rounds: 4 → 6\ngem_limit: 2 → 3\n"


def test_the_first_three_combine_and_a_conflict_shows_both(cli):
    three = [word for name in ("short", "powers", "six_players") for word in ("--with", f"charon_{name}")]
    assert cli("check", "--strict", "charon", *three).status == 0
    assert len(cli("run", "charon", *three, "--players", 6, "--format", "json").json["scores"]) == 6
    write("long.yaml", "extends: charon\nparams: {rounds: 6}")
    (found,) = cli("check", "charon", "--with", "charon_short", "--with", "long.yaml", "--format", "json").json[
        "diagnostics"
    ]
    assert (found["code"], found["file"], Path(found["related"][0]["file"]).name) == (
        "conflict",
        "long.yaml",
        "charon_short.yaml",
    )


@pytest.mark.parametrize(
    ("text", "line", "said"),
    [
        ("extends: charon\nrounds: 6", 2, "under `params:`"),
        ("extends: charon\nparams:\nrounds: 6", 3, "under `params:`"),
        ("extends: charon\nparams: {rounds: five}", 2, "`rounds` takes a whole number"),
        ("extends: charon\nparams:\n  rounds:6", 3, "a space after the colon"),
        ("extends: charon\nparams:\n  - rounds: 6", 3, "no dash"),
        ("format: 1\nextend: charon\nparams: {rounds: 6}", 2, "Did you mean `extends`?"),
        ("extends: charon\nremvoe: [moves.trade]", 2, "Did you mean `remove`?"),
    ],
)
def test_a_slip_in_a_variant_gets_one_message(text, line, said, cli):
    write("variant.yaml", text)
    (found,) = cli("check", "variant.yaml", "--format", "json").json["diagnostics"]
    assert (found["file"], found["line"]) == ("variant.yaml", line)
    assert said in f"{found['message']} {found['hint']}"


def test_removing_what_is_used_points_at_both_places(cli):
    write("variant.yaml", "extends: charon\nremove: [params.row_builds]")
    (found,) = cli("check", "variant.yaml", "--format", "json").json["diagnostics"]
    assert (Path(found["file"]).name, found["related"][0]["file"], found["related"][0]["line"]) == (
        "charon.yaml",
        "variant.yaml",
        2,
    )


@pytest.mark.parametrize("name", GAMES + VARIANTS)
@pytest.mark.long
def test_show_prints_one_file_that_plays_the_same_games(name, cli):
    Path("merged.yaml").write_text(cli("show", name).out)
    games = loaded(name), charon.Game(checked(Path("merged.yaml")), engine="python")
    for one, other in zip(*(random_states(game, 2) for game in games), strict=True):
        assert one.legal_moves() == other.legal_moves()
    assert (one.snapshot(), one.result) == (other.snapshot(), other.result)
    assert cli("diff", name, "merged.yaml").out == "The rules are the same.\n"


def test_show_params(cli):
    assert "a whole number from 0 to 5" in cli("show", "charon", "--params").out
    row = cli("show", "charon", "--params", "--set", "rounds=2", "--format", "json").json["params"][0]
    assert (row["name"], row["value"], row["min"], row["doc"]) == ("rounds", 2, 1, "Rounds in a game")


@pytest.mark.parametrize("name", VARIANTS)
def test_a_variant_can_be_written_from_the_rules_that_it_gives(name, cli):
    Path("again.yaml").write_text(
        variant_text(checked(find("charon")), "charon", checked(find(name), files=Files()), [], name)
    )
    assert (
        cli("diff", name, "again.yaml").out == "The rules are the same.\n"
        and "repeat flags_placed" not in Path("again.yaml").read_text()
    )


@pytest.mark.parametrize("base", [[], ["--from", "charon"], ["--from", "kuhn_poker"]])
def test_new_starts_something_that_works_and_overwrites_nothing(base, cli):
    assert cli("new", "Gold Rush", *base).status == 0
    assert [cli(*words, "Gold Rush").status for words in (["check", "--strict"], ["test"])] == [0, 0]
    assert "charon check" in Path("Gold Rush/.github/workflows/rules.yml").read_text()
    Path("Gold Rush/tests/gold_rush.yaml").write_text("mine")
    Path("Gold Rush/gold_rush.yaml").unlink()
    assert cli("new", "Gold Rush", *base).status == 2
    assert (
        Path("Gold Rush/tests/gold_rush.yaml").read_text() == "mine" and not Path("Gold Rush/gold_rush.yaml").exists()
    )


@pytest.mark.parametrize("base", ["coral_reef", "hill_farm", "spell_duel", "charon_powers"])
def test_a_new_variant_of_a_game_with_card_text_has_a_sheet_to_add_to(base, cli, folder):
    assert "cards.csv. To add one" in cli("new", "mine", "--from", base).out
    sheet = folder / "mine" / "cards.csv"
    heading, first, second, *rest = sheet.read_text(encoding="utf-8").splitlines()
    sheet.write_text("\n".join([heading, first, second, *rest, f"my_{second}"]), encoding="utf-8")
    ran = cli("check", "--strict", "--games", 0, "mine/mine.yaml")
    assert ran.status == 0, ran.out
    assert f"my_{second.partition(',')[0]}" in cli("show", "mine/mine.yaml").out
