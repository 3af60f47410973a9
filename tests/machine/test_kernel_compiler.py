"""A kernel gives the same in Python and compiled, and what would differ is refused."""

import importlib.util
import random
import textwrap
from array import array

import pytest
from support import THOROUGH

from charon._machine.machine import runner_of

HEAD = """
from dataclasses import dataclass

from charon._machine.jit.intrinsics import *

LIMIT = 7


@dataclass
class Kernel:
    data: Cells
    floats: Floats
    weights: Rows
    calls: int = 0

    def counted(self, value: int) -> int:
        self.calls += 1
        return value

    def run(self, a: int, b: int) -> int:
"""
ARGUMENTS = [(0, 0), (0, 5), (3, 0), (7, 2), (-7, 2), (7, -2), (-9, -4), (1000, 33)]
SAME = [
    "return a or b",
    "return a and b",
    "return a or b or LIMIT",
    "return self.counted(a) and self.counted(b) or self.counted(3)",
    "return (not a) + 2 * (a < b) + 4 * (a != b)",
    "return a // (b or 1) * 100 + a % (b or 1)",
    "return (a >> 1) + (a << 3) + (a & b) + (a | b) + (a ^ b)",
    "return whole(a / (b or 1) * 4)",
    "return 1 if a * 0.5 else 2",
    "return min(a, b) * 10 + max(a, b)",
    "return bit_length(a) + 100 * lowest_bit(a) + 10_000 * bit_count(a * a) + whole_root(b * b + 3)",
    "at = -1\nfor at in range(a % 5):\n    self.data[at] += at\nreturn at",
    "total = 0\nfor at in range(a, b, -2):\n    total += at\nreturn total",
    "total = 0\nfor at in range(4):\n    at += 5\n    if at == b:\n        continue\n    total += at\nreturn total",
    "while a < 20:\n    a += 3\n    if a == 9:\n        break\nreturn a",
    "self.data[self.counted(1)] += a\nreturn self.calls",
    "a, b = b, a + b\nreturn a * 1000 + b",
    "self.data[0] = a\nreturn below(self.data, 1000) + derive(b, 3) % 1000 + next_seed(self.data) % 7",
    "self.floats[1] = a / 4\nself.floats[1] += 0.25\nreturn whole(self.floats[1] * 8)",
    "self.data[1] = a\nself.data[3] = 1\nself.data[4] = b\none_hot_of_two(self.floats, 1, self.data, 1)\nreturn 0",
    "return positive_dot(self.weights[0] * a + self.weights[1], self.weights[1] * b)",
]
REFUSED = [
    "return a < b < 3",
    "return a ** 2",
    "return min(a, b, 3)",
    "return a is b",
    "total = 0\ntotal += 0.5\nreturn 1",
    "return whole(a * 0.5 // 2)",
    "return self.weights[0] >> 1",
    "return self.counted(value=a)",
    "while a:\n    break\nelse:\n    return 1\nreturn 0",
    "return [a, b][0]",
]


def kernel_of(body, folder):
    path = folder / "kernel_under_test.py"
    path.write_text(HEAD + textwrap.indent(body, " " * 8) + "\n")
    spec = importlib.util.spec_from_file_location(path.stem, path)
    module = importlib.util.module_from_spec(spec)
    exec(compile(path.read_text(), path, "exec"), vars(module))
    return module


def outcome(module, native, arguments):
    weights = module.rows([lane * 7 % 11 - 5 for lane in range(32)], native)
    kernel = module.Kernel(module.cells(8), array("f", [0] * 9), weights)
    result = runner_of(kernel, native)(kernel.run, *arguments)
    return int(result), list(kernel.data), list(kernel.floats), kernel.calls


def assert_the_same(body, folder):
    module = kernel_of(body, folder)
    for arguments in ARGUMENTS:
        assert outcome(module, True, arguments) == outcome(module, False, arguments), (body, arguments)


@pytest.mark.parametrize("body", SAME)
def test_a_kernel_gives_what_python_does(body, tmp_path):
    assert_the_same(body, tmp_path)


@pytest.mark.parametrize("body", REFUSED)
def test_what_would_differ_from_python_is_refused(body, tmp_path):
    module = kernel_of(body, tmp_path)
    with pytest.raises(TypeError, match="kernel"):
        outcome(module, True, (1, 2))


def expression(stream, depth):
    if not depth:
        return stream.choice(["a", "b", "self.data[2]", "self.counted(a)", "LIMIT", "0", "-3"])
    forms = ["({} + {})", "({} - {})", "({} * {} % 997)", "({} // ({} or 1))", "({} % ({} or 2))", "({} and {})"]
    forms += ["({} or {})", "({} <= {})", "({} ^ {})", "({} if {} else {})", "(not {})", "(-{})", "max({}, {})"]
    form = stream.choice(forms)
    return form.format(*(expression(stream, stream.randrange(depth)) for _ in range(form.count("{}"))))


@pytest.mark.parametrize("seed", range(5 * THOROUGH))
def test_generated_kernels_give_what_python_does(seed, tmp_path):
    stream = random.Random(seed)
    lines = [f"self.data[{at % 8}] += {expression(stream, 4)}" for at in range(24)]
    assert_the_same("\n".join([*lines, f"return {expression(stream, 4)}"]), tmp_path)
