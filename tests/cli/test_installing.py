"""charon on machines that are not like ours: other installers, no libyaml, a bad llvmlite."""

import json
import os
import platform
import runpy
import subprocess
import sys
import types
from importlib import metadata
from pathlib import Path

import pytest
import yaml
from support import COMMAND, ROOT, completed, loaded, needed, write

from charon._base.diagnostics import Report, RulesError
from charon._base.installation import Installation
from charon._source.read import nodes, yaml_loader
from charon._source.read.text import source_of
from charon._source.read.yaml_tree import read_yaml

METADATA = """\
Name: charon-rules
Requires-Dist: lark
Requires-Dist: absent>=1; extra == "xlsx"
Requires-Dist: pytest>=1; extra == "lsp"
Requires-Dist: missing; extra == "serve"
"""
GIT = {"url": "https://example.invalid/charon", "vcs_info": {"vcs": "git", "requested_revision": "v1"}}
FROM_GIT = "@ git+https://example.invalid/charon@v1"


def hint(folder, prefix, sign, installer, origin):
    origins = {
        "clone": {"url": (folder / "my clone").as_uri(), "dir_info": {}},
        "editable": {"url": (folder / "my clone").as_uri(), "dir_info": {"editable": True}},
        "wheel": {"url": (folder / "c.whl").as_uri(), "archive_info": {}},
        "gone": {"url": (folder / "gone").as_uri(), "dir_info": {}},
        "git": GIT,
        "local git": GIT | {"url": (folder / "my clone").as_uri()},
        "unknown": None,
    }
    files = {"info/METADATA": METADATA, "info/INSTALLER": installer, f"{prefix}/{sign}": "", "my clone/a": ""}
    for name, text in (files | {"c.whl": "", "info/direct_url.json": json.dumps(origins[origin])}).items():
        write(name, text)
    installation = Installation(folder / prefix, "python", metadata.PathDistribution(folder / "info"))
    return installation.how_to_add("xlsx").partition(": ")[2].replace(str(folder), "")


@pytest.mark.parametrize(
    ("prefix", "sign", "installer", "origin", "command"),
    [
        ("venv", "a", "pip", "clone", "python -m pip install '/my clone[xlsx]'"),
        ("venv", "a", "pip", "editable", "python -m pip install --editable '/my clone[xlsx]'"),
        ("venv", "a", "pip", "wheel", "python -m pip install '/c.whl[xlsx]'"),
        ("venv", "a", "pip", "git", f"python -m pip install 'charon-rules[xlsx] {FROM_GIT}'"),
        ("venv", "a", "pip", "local git", "python -m pip install 'absent>=1'"),
        ("venv", "a", "pip", "gone", "python -m pip install 'absent>=1'"),
        ("venv", "a", "pip", "unknown", "python -m pip install 'absent>=1'"),
        ("venv", "a", "uv", "clone", "uv pip install --python python '/my clone[xlsx]'"),
        ("tools/c", "uv-receipt.toml", "uv", "clone", "uv tool install '/my clone[lsp,xlsx]'"),
        ("tools/c", "uv-receipt.toml", "uv", "gone", "uv pip install --python python 'absent>=1'"),
        ("archive-v0/x", "a", "uv", "git", f"uvx --from 'charon-rules[lsp,xlsx] {FROM_GIT}' charon"),
        ("venvs/c", "pipx_metadata.json", "uv", "clone", "pipx install --force '/my clone[lsp,xlsx]'"),
        ("venvs/c", "pipx_metadata.json", "pip", "gone", "pipx inject charon-rules 'absent>=1'"),
        (".cache/x", "pipx_metadata.json", "pip", "clone", "pipx run --spec '/my clone[lsp,xlsx]' charon"),
        ("py_env", ".install_state_v2", "pip", "clone", 'additional_dependencies: ["absent>=1"]'),
    ],
)
def test_the_hint_for_an_extra_fits_the_installation(prefix, sign, installer, origin, command, folder, monkeypatch):
    assert hint(folder, prefix, sign, installer, origin) == command
    with monkeypatch.context() as windows:
        windows.setattr(sys, "platform", "win32")
        assert hint(folder, prefix, sign, installer, origin) == command.replace("'", '"')


@pytest.mark.parametrize(
    ("system", "libc", "is_asked_for"),
    [
        ("linux", "glibc", True),
        ("linux", "musl", False),
        ("linux", "", False),
        ("darwin", "", True),
        ("win32", "", True),
    ],
)
def test_llvmlite_is_not_required_on_musl(system, libc, is_asked_for, monkeypatch):
    given = {}
    with monkeypatch.context() as machine:
        machine.setitem(sys.modules, "setuptools", types.SimpleNamespace(setup=given.update))
        machine.setattr(sys, "platform", system)
        machine.setattr(platform, "libc_ver", lambda: (libc, ""))
        runpy.run_path(str(ROOT / "setup.py"))
    assert any(line.startswith("llvmlite") for line in given["install_requires"]) == is_asked_for


@pytest.mark.parametrize(
    ("package", "binding", "words"),
    [
        ("__version__ = '0.43.0'", "", "version 0.43.0, older than 0.45"),
        ("__version__ = '0.50.0'", "raise OSError('no libllvmlite.so')", "no libllvmlite.so"),
        ("__version__ = '0.99.0'", "", "has no attribute"),
        ("raise RuntimeError", "", "RuntimeError"),
    ],
)
def test_an_old_or_broken_llvmlite_means_the_python_engine(package, binding, words, folder):
    write("llvmlite/__init__.py", package)
    write("llvmlite/binding.py", binding)
    options = {"env": os.environ | {"PYTHONPATH": str(folder)}, "capture_output": True, "text": True}
    script = "import charon; game = charon.load('pig'); game._compile_time = -1; print(game.start(1).playouts(50, 1))"
    ran = subprocess.run([sys.executable, "-c", script], **options)
    assert (ran.stdout, ran.stderr) == (f"{loaded('pig').start(1).playouts(50, 1)}\n", "")
    ran = subprocess.run([*COMMAND, "run", "pig", "--engine", "native"], **options)
    assert ran.returncode == 2 and words in ran.stderr and "Traceback" not in ran.stderr


def reading(text, loader, monkeypatch):
    monkeypatch.setattr(yaml_loader, "LOADER", loader)
    try:
        root = read_yaml(source_of(text, "game.yaml"), Report())
    except RulesError as error:
        return error.diagnostics[0].code, error.diagnostics[0].line
    return [(isinstance(node, nodes.Scalar) and node.text, node.span[1:]) for node in nodes.walk(root)]


@pytest.mark.parametrize(
    ("text", "is_read"),
    [
        ("a: {doc: Who wins?}", True),
        ("a: [Who? Me?, b ? c]", True),
        ("a: b\t\nc: 'd'\t# e\nf:\tg\th\ni: [j,\tk]\t", True),
        ("a:\t\n  b: c\n  \td", False),
        ("a: b\n  \tc", True),
        ("a: |\t# b\n  c\td\ne: |-# f\n  g", True),
        ("a: {b: c\ufeffd, e: f}", True),
        ("%YAML\t1.1\n---\na: b", True),
        ("a:\n\tb: c", False),
        ("a: b\n\tc: d", False),
        ("a: |\n\tb", False),
        ("a: |\n  b\n\tc", False),
        ("a: {b:, c: d}", False),
        ('a: "\\ud800"', False),
        ('a: b\nc: "\\U00110000"', False),
        ("a:\n  b: [c", False),
        ("a: " + "[" * 5000, False),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_file_reads_the_same_without_libyaml(text, is_read, monkeypatch):
    without = reading(text, yaml_loader.PythonLoader, monkeypatch)
    assert isinstance(without, list) == is_read
    assert without == reading(text, needed(getattr(yaml, "CSafeLoader", None), "libyaml is missing"), monkeypatch)


def test_the_bundled_rules_read_the_same_without_libyaml(monkeypatch):
    with_libyaml = needed(getattr(yaml, "CSafeLoader", None), "libyaml is missing")
    for text in (path.read_text() for path in (ROOT / "rules").rglob("*.yaml")):
        assert reading(text, yaml_loader.PythonLoader, monkeypatch) == reading(text, with_libyaml, monkeypatch)


def test_the_python_parser_is_used_where_libyaml_is_missing(folder):
    Path("game.yaml").write_text(completed("params: {a: {default: 1, doc: Who wins?}}\t\nplay: p1.coins = a\t"))
    script = "import sys; sys.modules['yaml._yaml'] = None; from charon._cli.main import main; main(['check', '.'])"
    assert "no mistakes" in subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout
