"""Changes a text file and keeps its encoding, its byte-order mark, and the bytes of each line that stays."""

import codecs
import json
import re
from difflib import SequenceMatcher

from ..._source.read.text import source_of

BYTE_ORDER_MARK = "\ufeff"
LINE_END = r"\r\r\n|\r\n|\r|\n"
_LINE = re.compile(rf"[^\r\n]*(?:{LINE_END})|[^\r\n]+")


def codec_of(data: bytes, otherwise: str = "") -> str:
    """One that encodes the decoded text to the same bytes. `otherwise` is for a file that is not Unicode."""
    codec = json.detect_encoding(data).removesuffix("-sig")
    if codec in ("utf-16", "utf-32"):
        codec += "-le" if data.startswith(codecs.BOM_LE) else "-be"
    try:
        data.decode(codec)
    except UnicodeDecodeError:
        return otherwise or codec
    return codec


def usual_line_end(raw: str) -> str:
    found = re.search(LINE_END, raw)
    return found[0] if found else "\n"


def rewritten(data: bytes, text: str) -> bytes:
    """The file with a new text, which has the plain line ends that reading gives."""
    codec = codec_of(data)
    raw = data.decode(codec)
    parts = [BYTE_ORDER_MARK] if raw.startswith(BYTE_ORDER_MARK) else []
    old = _LINE.findall(raw.removeprefix(BYTE_ORDER_MARK))
    new = _LINE.findall(text)
    matcher = SequenceMatcher(None, [source_of(line, "").text for line in old], new)
    for tag, old_start, old_end, start, end in matcher.get_opcodes():
        if tag == "equal":
            parts += old[old_start:old_end]
        else:
            parts.append("".join(new[start:end]).replace("\n", usual_line_end(raw)))
    return "".join(parts).encode(codec)
