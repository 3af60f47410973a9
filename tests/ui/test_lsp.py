"""`charon lsp`, through a real client over stdio."""

import asyncio
import json
import re
import subprocess
import unicodedata
from pathlib import Path

import pytest
import pytest_lsp
from lsprotocol import types as lsp
from pygls.workspace import Workspace
from support import COMMAND, write

from charon import Diagnostic
from charon._ui.lsp.server import _Editor, create

GAME = """\
players: 2
include: [cards.yaml]
params:
  prize: {default: 3, doc: Coins for a win}
state:
  player: {coins: int, hand: set of card}
phases:
  income: |
    for p in players:
      p.coins += prize + well.cost
play: run income
result: {score: player.coins}
"""
pytestmark = pytest.mark.asyncio


@pytest_lsp.fixture(config=pytest_lsp.ClientServerConfig(server_command=[*COMMAND, "lsp"]))
async def client(lsp_client: pytest_lsp.LanguageClient, folder):
    write("game.yaml", GAME)
    write("cards.yaml", "kinds:\n  card:\n    fields: {cost: int}\n    items:\n      well: {cost: 1}\n")
    write(
        "variants/rich.yaml", "extends: ../game.yaml\nparams: {prize: 9}\nplay: |\n  run income\n  p1.coins = prize\n"
    )
    await lsp_client.initialize_session(lsp.InitializeParams(lsp.ClientCapabilities(), root_uri=folder.as_uri()))
    yield
    await lsp_client.shutdown_session()


def uri(name):
    return Path(name).resolve().as_uri()


async def typed(client, name, text=None):
    """Opens or changes a file. Gives the place that `¦` marks in the text."""
    text = Path(name).read_text() if text is None else text
    before, clean = text.partition("¦")[0].split("\n"), text.replace("¦", "")
    if uri(name) in client.diagnostics:
        change = lsp.TextDocumentContentChangeWholeDocument(clean)
        client.text_document_did_change(
            lsp.DidChangeTextDocumentParams(lsp.VersionedTextDocumentIdentifier(2, uri(name)), [change])
        )
    else:
        client.text_document_did_open(lsp.DidOpenTextDocumentParams(lsp.TextDocumentItem(uri(name), "yaml", 1, clean)))
    document = lsp.TextDocumentIdentifier(uri(name))
    await asyncio.wait_for(client.text_document_document_symbol_async(lsp.DocumentSymbolParams(document)), 60)
    return {
        "text_document": document,
        "position": lsp.Position(len(before) - 1, len(before[-1].encode("utf-16-le")) // 2),
    }


async def offered(client, text, name="game.yaml"):
    place = await typed(client, name, text)
    return [item.label for item in await client.text_document_completion_async(lsp.CompletionParams(**place))]


async def test_diagnostics_follow_the_typing_in_utf16_columns(client):
    await typed(client, "game.yaml", GAME.replace("p.coins += prize", "let 𠀀я = 1 + prise"))
    (found,) = client.diagnostics[uri("game.yaml")]
    assert (found.code, found.range.start, found.range.end.character) == ("unknown-name", lsp.Position(9, 20), 25)
    await typed(client, "game.yaml", GAME)
    await typed(client, "cards.yaml", Path("cards.yaml").read_text().replace("well", "wall"))
    assert "Did you mean `wall`" in client.diagnostics[uri("game.yaml")][0].message
    await typed(client, "other.yaml", "services: [")
    assert not client.diagnostics[uri("other.yaml")] and not client.diagnostics[uri("cards.yaml")]


async def test_completion_in_half_typed_text(client):
    await typed(client, "game.yaml")
    assert await offered(client, GAME.replace("p.coins += prize + well.cost", "let 𠀀 = (p.¦")) == [
        "coins",
        "hand",
        "prize",
    ]
    assert await offered(client, GAME.replace("prize + well.cost", "count(c in p.hand where c.¦")) == ["cost"]
    assert {"p", "prize", "count", "well", "if"} <= set(await offered(client, GAME.replace("prize + well.cost", "pr¦")))
    assert await offered(client, GAME.replace("run income", "run ¦")) == ["income"]
    assert {"board", "invariants"} <= set(await offered(client, GAME + "inv¦"))
    assert await offered(client, GAME + "board:\n  cell:\n    grid:\n      ¦") == [
        "columns",
        "rows",
        "first_row",
        "letters",
        "diagonals",
    ]
    assert await offered(client, "services:\n  web:\n    image: x\n¦", "compose.yaml") == []
    await typed(client, "game.yaml", GAME)
    await typed(client, "variants/rich.yaml")
    assert await offered(client, "extends: ../game.yaml\nparams:\n  ¦", "variants/rich.yaml") == ["prize"]


async def test_hover_definition_and_references_across_files(client):
    place = await typed(client, "game.yaml", GAME.replace("+= prize", "+= pri¦ze"))
    assert (
        await client.text_document_hover_async(lsp.HoverParams(**place))
    ).contents.value == "parameter prize: int\nCoins for a win"
    uses = await client.text_document_references_async(lsp.ReferenceParams(context=lsp.ReferenceContext(True), **place))
    assert [(use.uri.rpartition("/")[2], use.range.start.line) for use in uses] == [
        ("game.yaml", 3),
        ("game.yaml", 9),
        ("rich.yaml", 1),
        ("rich.yaml", 4),
    ]
    for name, text, target, line in (
        ("game.yaml", GAME.replace("well.cost", "well.co¦st"), "cards.yaml", 2),
        ("game.yaml", GAME.replace("cards.yaml", "car¦ds.yaml"), "cards.yaml", 0),
        ("variants/rich.yaml", "extends: ../game.yaml\nparams: {pr¦ize: 9}", "game.yaml", 3),
    ):
        found = await client.text_document_definition_async(lsp.DefinitionParams(**await typed(client, name, text)))
        assert (found.uri, found.range.start.line) == (uri(target), line)
    place = await typed(client, "game.yaml", GAME.replace("phases", "pha¦ses"))
    assert "started with `run`" in (await client.text_document_hover_async(lsp.HoverParams(**place))).contents.value


async def test_an_outline_and_a_file_that_was_never_saved(client):
    place = await typed(client, "new.yaml", GAME.replace("run income", "run incme"))
    outline = await client.text_document_document_symbol_async(lsp.DocumentSymbolParams(place["text_document"]))
    assert [(part.name, [inner.name for inner in part.children]) for part in outline][2:5] == [
        ("params", ["prize"]),
        ("state", ["player"]),
        ("phases", ["income"]),
    ]
    assert [found.code for found in client.diagnostics[uri("new.yaml")]] == ["unknown-name"]


async def test_decomposed_accents_shift_nothing(client):
    accents = unicodedata.normalize("NFD", "let éééé한 = ")
    await typed(client, "game.yaml", GAME.replace("p.coins += prize", f"{accents}prise"))
    found = client.diagnostics[uri("game.yaml")][0].range
    assert (found.start.character, found.end.character) == (6 + len(accents), 11 + len(accents))
    place = await typed(client, "game.yaml", GAME.replace("p.coins += prize", f"{accents}priz¦e"))
    assert (await client.text_document_hover_async(lsp.HoverParams(**place))).contents.value.startswith("parameter")
    assert await offered(client, GAME.replace("p.coins += prize", f"{accents}p.¦ + 1")) == ["coins", "hand", "prize"]


@pytest.mark.parametrize("odd", ["\u2028", "\u2029", "\x85", "\f"])
async def test_an_edit_after_an_odd_line_break_lands_on_its_line(odd, client):
    place = await typed(client, "game.yaml", f"# a{odd}b\n{GAME}")
    edits = [(10, 17, 22, "prise"), (0, 3, 4, " ")]
    changes = [
        lsp.TextDocumentContentChangePartial(lsp.Range(lsp.Position(line, start), lsp.Position(line, end)), text)
        for line, start, end, text in edits
    ]
    client.text_document_did_change(
        lsp.DidChangeTextDocumentParams(lsp.VersionedTextDocumentIdentifier(2, uri("game.yaml")), changes)
    )
    await client.text_document_document_symbol_async(lsp.DocumentSymbolParams(place["text_document"]))
    (found,) = client.diagnostics[uri("game.yaml")]
    assert (found.code, found.range.start) == ("unknown-name", lsp.Position(10, 17))


async def test_a_mistake_that_a_variant_causes_in_a_bundled_game_is_underlined_in_the_variant(client):
    await typed(client, "mine.yaml", "extends: pig\nremove: [params.goal]")
    assert {(found.code, found.range.start.line) for found in client.diagnostics[uri("mine.yaml")]} == {("removed", 1)}


async def test_a_note_is_information():
    server = create("0")
    server.protocol._workspace = Workspace(None)  # noqa: SLF001
    note = Diagnostic("game.yaml", 1, 1, "note", "unused", "doubtful", "")
    assert _Editor(server).diagnostic(note).severity == lsp.DiagnosticSeverity.Information


@pytest.mark.parametrize(
    ("methods", "status", "errors"),
    [
        ("initialize shutdown exit", 0, []),
        ("initialize exit", 1, []),
        ("initialize", 0, []),
        ("ping initialize shutdown ping exit", 0, [-32002, -32600]),
    ],
)
async def test_a_session_ends_as_the_protocol_says(methods, status, errors, folder):
    sent = ""
    for number, method in enumerate(methods.split()):
        message = {"jsonrpc": "2.0", "method": method} | ({} if method == "exit" else {"id": number})
        body = json.dumps(message | ({"params": {"capabilities": {}}} if method in ("initialize", "ping") else {}))
        sent += f"Content-Length: {len(body)}\r\n\r\n{body}"
    ran = subprocess.run([*COMMAND, "lsp"], input=sent.encode(), capture_output=True, timeout=120)
    answers = [json.loads(text) for text in re.split(rb"Content-Length.*?\r\n\r\n", ran.stdout, flags=re.S)[1:]]
    assert (ran.returncode, ran.stderr) == (status, b"")
    assert [answer["error"]["code"] for answer in answers if "error" in answer] == errors
