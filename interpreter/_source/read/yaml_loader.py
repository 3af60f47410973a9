"""PyYAML's parser: libyaml where it is present, and else the Python one, taught to read a file as libyaml does."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NoReturn

import yaml
from yaml.scanner import ScannerError

_BLANKS = re.compile(r"[ \t\n]*")


class PythonLoader(yaml.SafeLoader):
    """Left to itself, it takes no tab for a space, and ends a value at `?` inside brackets."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.disguises: dict[str, str] = {}
        super().__init__(text)

    def peek(self, index: int = 0) -> str:
        """The scanner decides by this, and takes a value's text from the file itself."""
        char: str = self.buffer[self.pointer + index]
        return self.disguises.get(char, char)

    @contextmanager
    def taking(self, char: str, other: str) -> Iterator[None]:
        before, self.disguises = self.disguises, {char: other}
        try:
            yield
        finally:
            self.disguises = before

    def get_mark(self) -> yaml.Mark:
        """PyYAML would count no column for U+FEFF."""
        column = self.index - self.text.rfind("\n", 0, self.index) - 1
        return yaml.Mark(self.name, self.index, self.line, column, None, 0)

    def fail(self, context: str, problem: str) -> NoReturn:
        raise ScannerError(f"while scanning {context}", self.get_mark(), problem, self.get_mark())

    def fetch_stream_end(self) -> None:
        if self.column:  # libyaml ends the last line, and the messages go by that
            self.line += 1
            self.stale_possible_simple_keys()
        super().fetch_stream_end()

    def scan_to_next_token(self) -> None:
        super().scan_to_next_token()
        while self.peek() == "\t" and (self.flow_level or not self.allow_simple_key):
            self.forward()
            super().scan_to_next_token()

    def scan_plain(self) -> Any:
        with self.taking("?", "x"):
            token = super().scan_plain()
        if self.flow_level and (":?" in token.value or re.fullmatch(r":[,\[\]{}]", self.prefix(2))):
            self.fail("a plain scalar", "found unexpected ':'")
        return token

    def scan_plain_spaces(self, indent: int, start_mark: yaml.Mark) -> Any:
        blanks = _BLANKS.match(self.text, self.index)
        for line in re.finditer(r"\n( *)\t", blanks[0] if blanks else ""):
            if len(line[1]) < indent:
                self.forward(line.end(1))
                self.fail("a plain scalar", "found a tab character that violates indentation")
        with self.taking("\t", " "):
            return super().scan_plain_spaces(indent, start_mark)

    def scan_flow_scalar_non_spaces(self, double: bool, start_mark: yaml.Mark) -> Any:
        try:
            chunks = super().scan_flow_scalar_non_spaces(double, start_mark)
            "".join(chunks).encode()
        except (ValueError, OverflowError):
            self.fail("a quoted scalar", "found invalid Unicode character escape code")
        return chunks

    def scan_directive(self) -> Any:
        with self.taking("\t", " "):
            return super().scan_directive()

    def scan_tag(self) -> Any:
        with self.taking("\t", " "):
            return super().scan_tag()

    def scan_block_scalar_indicators(self, start_mark: yaml.Mark) -> Any:
        with self.taking("#" if "#" in self.prefix(3).partition("\t")[0] else "\t", " "):
            return super().scan_block_scalar_indicators(start_mark)

    def scan_block_scalar_ignored_line(self, start_mark: yaml.Mark) -> Any:
        with self.taking("\t", " "):
            return super().scan_block_scalar_ignored_line(start_mark)

    def scan_block_scalar_indentation(self) -> Any:
        found = super().scan_block_scalar_indentation()
        if self.peek() == "\t":
            self.fail("a block scalar", "found a tab character where an indentation space is expected")
        return found

    def scan_block_scalar_breaks(self, indent: int) -> Any:
        found = super().scan_block_scalar_breaks(indent)
        if self.peek() == "\t" and self.column < indent:
            self.fail("a block scalar", "found a tab character where an indentation space is expected")
        return found


LOADER = getattr(yaml, "CSafeLoader", PythonLoader)
