"""How this charon was installed, and so how to add an extra to it.

No command names the project without its source: in a registry, that name could be anybody's.
"""

import json
import re
import sys
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit
from urllib.request import url2pathname

from .shell import command_line

_PROJECT = "charon-rules"


def _is_installed(requirement: str) -> bool:
    return any(metadata.distributions(name=re.split(r"[^\w.-]", requirement)[0]))


@dataclass
class Installation:
    prefix: Path
    python: str
    distribution: metadata.Distribution | None

    @staticmethod
    def of_this_process() -> "Installation":
        found = list(metadata.distributions(name=_PROJECT))
        # A clone in the working folder has metadata too, which says nothing of the installation.
        installed = [one for one in found if one.read_text("INSTALLER")]
        return Installation(Path(sys.prefix), sys.executable, next(iter(installed + found), None))

    def how_to_add(self, extra: str) -> str:
        packages = self._extras().get(extra)
        if not packages:
            return f'In a clone of the project, run: pip install ".[{extra}]"'
        if any(self.prefix.glob(".install_state_v*")):
            return f"In .pre-commit-config.yaml, give the hook: additional_dependencies: {json.dumps(packages)}"
        # These tools make the environment anew, so the extras that it has are named again.
        wanted = self._source(sorted({extra, *self._extras_present()}))
        has_pipx = (self.prefix / "pipx_metadata.json").exists()
        if wanted and has_pipx and self.prefix.parent.name != "venvs":
            return f"Start charon with: {command_line(['pipx', 'run', '--spec', wanted[-1], 'charon'])}"
        if wanted and self.prefix.parent.name.startswith(("archive-v", "environments-v")):  # uv's cache
            return f"Start charon with: {command_line(['uvx', '--from', wanted[-1], 'charon'])}"
        if has_pipx:
            words = ["pipx", "install", "--force", *wanted] if wanted else ["pipx", "inject", _PROJECT, *packages]
        elif wanted and (self.prefix / "uv-receipt.toml").exists():
            words = ["uv", "tool", "install", *wanted]
        elif self._record("INSTALLER") == "uv":
            words = ["uv", "pip", "install", "--python", self.python, *(self._source([extra]) or packages)]
        elif wanted and "git+file:" in wanted[-1]:  # an older pip refuses extras with such a URL
            words = [self.python, "-m", "pip", "install", *packages]
        else:
            words = [self.python, "-m", "pip", "install", *(self._source([extra]) or packages)]
        return f"To add it, run: {command_line(words)}"

    def _record(self, name: str) -> str:
        text = self.distribution.read_text(name) if self.distribution else None
        return (text or "").strip()

    def _extras(self) -> dict[str, list[str]]:
        extras: dict[str, list[str]] = {}
        for line in (self.distribution and self.distribution.requires) or ():
            if found := re.fullmatch(r"""(.*?) *; *extra *== *["'](\w+)["']""", line):
                extras.setdefault(found[2], []).append(found[1])
        return extras

    def _extras_present(self) -> list[str]:
        present = [name for name, packages in self._extras().items() if all(map(_is_installed, packages))]
        return [name for name in present if name not in ("dev", "native")]

    def _source(self, extras: list[str]) -> list[str]:
        """What an installer takes for this charon with these extras. Empty if the source is unknown, or gone."""
        try:
            origin: dict[str, Any] = json.loads(self._record("direct_url.json"))
            url, names = urlsplit(origin["url"]), f"[{','.join(extras)}]"
        except (ValueError, KeyError, TypeError):
            return []
        if url.scheme == "file":
            path = Path(url2pathname(f"//{url.netloc}{url.path}" if url.netloc else url.path))
            if not path.exists():
                return []
            if "vcs_info" not in origin:
                is_editable = origin.get("dir_info", {}).get("editable")
                return ["--editable", f"{path}{names}"] if is_editable else [f"{path}{names}"]
        address = origin["url"]
        if control := origin.get("vcs_info"):
            revision = control.get("requested_revision")
            address = f"{control['vcs']}+{address}" + (f"@{revision}" if revision else "")
        if folder := origin.get("subdirectory"):
            address += f"#subdirectory={folder}"
        return [f"{_PROJECT}{names} @ {address}"]
