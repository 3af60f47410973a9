"""Makes a sheet's column of rules the cards' `text`, with a phrase to fill in for each shape of sentence."""

import re
from pathlib import Path

from ..._base.wording import counted
from ..._compiler.checked import examine
from ..._source.merge.files import BUNDLED, Files
from ..._source.phrases.words import spelling

_MOST_STUBS = 300
_COMMENT_COLUMN = 64
_LEAST_SHARE = 0.05
_PLAIN = {
    "include": "",
    "phrases": "",
    "take": "move c from market to p.chest",
    "dive": "deal 1 from deck to p.chest",
}
_WITH_TEXT = {
    "take": "move c from market to p.chest; trigger taken on c for p",
    "dive": "draw c from deck; add c to p.chest; trigger taken on c for p",
}
KIND_LINES = [
    "    text_runs: on taken                   # when a sentence happens that names no moment of its own",
    '    held_by: "[p for p in players where self in p.chest]"',
    "    unfinished: blank                     # or leave_out; delete this line when every phrase has its meaning",
]
_HEADING = """
# What the cards' sentences mean, commonest first. Write each meaning after its colon, as in
#   Draw {int n} card(s): deal min(n, count(deck)) from deck to owner.chest
phrases:
"""


def text_values(texts: list[str], stubs: list[str]) -> dict[str, str]:
    """What the template of the rules needs for card text, of which there may be none."""
    if not texts:
        return _PLAIN
    language = _language(texts)
    return _WITH_TEXT | {
        "include": f'include: [phrases/{language}]{" " * 19}# joining words, such as "you may"\n' if language else "",
        "phrases": _HEADING + "".join(f"  {stub}\n" for stub in stubs) if stubs else "",
    }


def _language(texts: list[str]) -> str | None:
    """The bundled language whose patterns have most of these words, if any has enough."""
    words = [word for text in texts for word in spelling(text) if word.isalpha()]
    counts = {}
    for path in sorted((BUNDLED / "phrases").glob("*.yaml")):
        patterns = re.findall(r"(?m)^  [^ #].*?(?=: [^{]|: \{\w+:)", path.read_text(encoding="utf-8"))
        known = set(spelling(re.sub(r"\{.*?\}", " ", " ".join(patterns))))
        counts[path.stem] = sum(word in known and len(word) > 2 for word in words)
    best = max(counts, key=counts.__getitem__)
    return best if counts[best] >= _LEAST_SHARE * len(words) else None


def stubs_for(path: Path) -> list[str]:
    """The lines under `phrases` with which the rules at this path would read every text."""
    checker, _, _ = examine(path, (), {}, Files())
    if not checker:
        return []
    texts = checker.kinds.texts
    counts: dict[str, int] = {}
    for group in texts.unread([one for own in texts.texts.values() for one in own.values()])[:_MOST_STUBS]:
        counts[group.stub] = counts.get(group.stub, 0) + len(group.clauses)
    return [f"{stub.ljust(_COMMENT_COLUMN)}  # {counted(count, 'sentence')}" for stub, count in counts.items()]
