"""What `check` tells a CI system: notes, annotations and SARIF."""

import pytest
from support import completed, write

from charon._play import checked


@pytest.fixture
def noted(monkeypatch):
    """Every game gets a note at its start."""
    validate = checked.validate

    def validate_and_note(document, name, report):
        report.note("unused", document.key("players").span, "this is doubtful", "Look at it.")
        validate(document, name, report)

    monkeypatch.setattr(checked, "validate", validate_and_note)


def test_a_note_is_shown_in_every_format_and_fails_nothing(cli, noted):
    write("game.yaml", completed("players: 2"))
    text, data, log, github = (
        cli("check", "game.yaml", "--strict", "--format", form) for form in ("text", "json", "sarif", "github")
    )
    assert [ran.status for ran in (text, data, log, github)] == [0, 0, 0, 0]
    assert "game.yaml:1:1: note: this is doubtful" in text.out and ": no mistakes, 1 note.\n" in text.out
    assert data.json["diagnostics"] == [] and [one["severity"] for one in data.json["notes"]] == ["note"]
    assert [one["level"] for one in log.json["runs"][0]["results"]] == ["note"]
    assert github.out.startswith("::notice file=game.yaml,line=1,")


def test_notes_have_their_key_when_there_are_none(cli):
    assert cli("check", "pig", "--format", "json").json == {"diagnostics": [], "notes": []}


@pytest.mark.parametrize(
    ("text", "tally"),
    [
        ("params: {prize: 3}", "0 errors, 1 warning, 1 note"),
        ("play: p1.coins = 1 / p2.coins", "1 error, 0 warnings, 1 note"),
    ],
)
def test_a_note_switches_no_other_check_off(text, tally, cli, noted):
    write("game.yaml", completed(text))
    ran = cli("check", "game.yaml", "--strict")
    assert ran.status == 1 and f": {tally}.\n" in ran.out
