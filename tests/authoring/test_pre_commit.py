"""The hook and the manual's example, as pre-commit itself reads them."""

import re

from pre_commit.clientlib import load_config, load_manifest
from support import ROOT, write


def test_the_hook_runs_only_where_files_are_checked():
    (hook,) = load_manifest(ROOT / ".pre-commit-hooks.yaml")
    assert hook["stages"] == ["pre-commit", "pre-merge-commit", "pre-push", "manual"]


def test_pre_commit_has_no_warning_about_the_manuals_example(tmp_path, caplog):
    example = re.search(r"(?s)file=\.pre-commit-config\.yaml\n(.*?)```", (ROOT / "docs" / "testing.md").read_text())
    (repo,) = load_config(write(tmp_path / "config.yaml", example[1]))["repos"]
    assert repo["hooks"][0]["id"] == "charon-check" and caplog.messages == []
