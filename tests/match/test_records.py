"""Writing records, and replaying them."""

import os
import sys
from pathlib import Path

import pytest
from support import write


def test_replay_gives_the_same_json_whole_or_to_a_step(cli):
    ran = cli(
        "run",
        "charon",
        "--with",
        "charon_hex",
        "--set",
        "rounds=2",
        "--bots",
        "steady,random",
        "--record",
        "g.record",
        "--format",
        "json",
    )
    assert cli("replay", "g.record", "--format", "json") == ran
    part = cli("replay", "g.record", "--to", 26, "--seat", "p2", "--format", "json").json
    assert (
        part["scores"] is None and part["view"]["players"][0]["hand"]["hidden"] and part["view"]["game"]["round"] <= 1
    )
    assert "p1 chooses in secret" in cli("replay", "g.record", "--seat", "p2").out
    assert (
        cli("run", "pig", "--record", "g.record").status == 2 and cli("replay", "g.record", "--format", "json") == ran
    )


def test_a_record_as_people_save_it_and_as_a_kill_leaves_it(cli):
    ran = cli("run", "hearts", "--record", "g.record", "--format", "json")
    text = Path("g.record").read_text()
    Path("g.record").write_bytes(text.replace("\n", " \r\n\r\n").encode("utf-16"))
    assert cli("replay", "g.record", "--format", "json") == ran
    for cut in range(text.index("p1 play") - 3, text.index("p1 play") + 12):
        Path("g.record").write_text(text[:cut])
        assert cli("replay", "g.record", "--quiet").status == 0


@pytest.mark.skipif(sys.platform == "win32", reason="makes a named pipe")
def test_a_record_never_takes_the_place_of_a_device_or_a_pipe(cli):
    os.mkfifo("pipe")
    assert cli("run", "pig", "--record", "pipe").status == 2 and Path("pipe").is_fifo()


def test_changed_rules_name_the_first_move_that_no_longer_fits(cli):
    write("rules/game.yaml", "extends: connect_four")
    write(
        "g.record",
        "charon record 1\nrules rules/game.yaml\nfingerprint 0\nplayers 2\nseed 1\np1 drop 1\np2 drop 7\np1 drop 2\n",
    )
    write("rules/game.yaml", "extends: connect_four\nparams: {columns: 5}")
    ran = cli("replay", "g.record")
    assert (
        ran.status == 1
        and "g.record:7:1: error: step 2, `p2 drop 7`, does not fit" in ran.err
        and "rules differ" in ran.err
    )


def test_a_record_becomes_a_rule_test(cli):
    cli("run", "charon", "--with", "charon_short", "--set", "gem_limit=3", "--record", "g.record")
    assert cli("replay", "g.record", "--as-test", "game_test.yaml").status == 0
    assert cli("test", "game_test.yaml").out == "1 passed, 0 failed\n"
