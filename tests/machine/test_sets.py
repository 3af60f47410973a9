"""Sets of every width, mixed: the native engine has three forms for them, and must give what Python's integers do."""

from hypothesis import given, settings
from hypothesis import strategies as st
from support import THOROUGH, game_of

from charon._api import machine_of
from charon._program import code as ir
from charon._program import expr as x

WIDTHS = [5, 63, 64, 128, 200, 256, 257, 512, 700, 1300]
NATIVE = machine_of(game_of("play: skip", engine="native"))


def some_set(stream, width):
    edges = [at for at in (0, 62, 63, 64, 255, 256, 511, 512, width - 1) if at < width]
    members = stream.choice([[], stream.sample(edges, 2), stream.sample(range(width), stream.randint(1, width))])
    return sum({1 << member for member in members})


def query(stream):
    """Code that folds many facts about random sets into one number."""
    code, sets, total = [], [], x.Var(0, 1 << 40)

    def number(lo, hi):
        code.append(ir.Assign(var := x.Var(lo, hi), x.const(stream.choice([lo, hi, stream.randint(lo, hi)]))))
        return var

    def index():
        return number(0, stream.choice(WIDTHS) - 1)

    def a_set(depth):
        form = stream.randrange(9 if depth else 3)
        if form < 3:
            return [stream.choice(sets), x.const(some_set(stream, stream.choice(WIDTHS))), x.bit(index())][form]
        one, other = a_set(depth - 1), a_set(depth - 1)
        above, chosen = x.above(one, index() - stream.randrange(2)), x.choose(number(0, 1), one, other)
        return [one & other, one | other, x.without(one, other), chosen, above, one][form - 3]

    def count(fact):
        return ir.Assign(total, (total * 31 + fact + 1) % 1_000_000_007)

    code.append(ir.Assign(total, x.ZERO))
    for width in stream.sample(WIDTHS, 4):
        code.append(ir.Assign(var := x.Var(0, (1 << width) - 1), x.const(some_set(stream, width))))
        sets.append(var)
    for _ in range(8):
        target = stream.choice(sets)
        one_bit = x.bit(number(0, target.hi.bit_length() - 1))
        code.append(ir.Assign(target, stream.choice([target | one_bit, x.without(target, one_bit), target & a_set(2)])))
        bits = a_set(2)
        facts = [x.size(bits), x.end_member(bits, "lowest"), x.end_member(bits, "highest"), x.has(bits, index())]
        facts += [x.eq(bits, 0), x.ne(bits, a_set(1)), x.eq(bits, bits | a_set(0))]
        code += [*map(count, facts), ir.If(x.ne(bits, 0), [count(x.nth(bits, x.size(bits) // 2))], [])]
        code.append(loop := ir.Loop("bits", member := x.Var(0, max(WIDTHS)), (bits,)))
        loop.blocks[0].append(count(member))
    return [*code, ir.Return(total)]


@settings(max_examples=15 * THOROUGH)
@given(st.randoms(use_true_random=True))
def test_both_engines_agree(stream):
    code, memory = query(stream), list(NATIVE.program.memory)
    assert NATIVE.native.ask(code, NATIVE.native.load(memory), 0) == NATIVE.ask(code, memory)
