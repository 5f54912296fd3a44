"""Yosys's gates and arithmetic cells, as nodes."""

from collections.abc import Callable

from scytale.frontends.netlist.cell import Cell
from scytale.frontends.netlist.netlist import (
    ONE,
    UNKNOWN,
    ZERO,
    Netlist,
    Signal,
    constant,
    join,
    pieces,
    resize,
)

Rule = Callable[[Netlist, Cell], Signal]
"""Gives a cell's Y. Where that is wider, the rest is zeros."""


def _wordwise(op: str) -> Rule:
    return lambda net, cell: net.binary(op, *(cell.operand(port, cell.width) for port in "AB"))


def _inverted(rule: Rule) -> Rule:
    return lambda net, cell: net.invert(rule(net, cell))


def _logical(op: str) -> Rule:
    return lambda net, cell: net.binary(op, net.any_set(cell["A"]), net.any_set(cell["B"]))


def sides(cell: Cell, ports: str = "AB") -> list[Signal]:
    width = max(len(cell["A"]), len(cell["B"]), 1)
    return [cell.operand(port, width) for port in ports]


def _equal(net: Netlist, cell: Cell) -> Signal:
    return net.equal(*sides(cell))


def _identical(net: Netlist, cell: Cell) -> Signal:
    """`===`. No net is ever x or z."""
    lhs, rhs = sides(cell)
    if any((left == UNKNOWN) != (right == UNKNOWN) for left, right in zip(lhs, rhs, strict=True)):
        return (ZERO,)
    return net.equal(lhs, rhs)


def _less(ports: str) -> Rule:
    return lambda net, cell: net.add("slt" if cell.is_signed("A") else "ult", sides(cell, ports), 1)


def _division(op: str) -> Rule:
    def rule(net: Netlist, cell: Cell) -> Signal:
        width = max(len(cell[port]) for port in "ABY")
        name = op + ("si" if cell.is_signed("A") else "ui")
        return net.binary(name, cell.operand("A", width), cell.operand("B", width))

    return rule


def _power(net: Netlist, cell: Cell) -> Signal:
    """Squares and multiplies. A negative exponent gives 0, unless the base is 1 or -1."""
    exponent = cell["B"]
    one = constant(1, cell.width)
    base = square = cell.operand("A", cell.width)
    result = one
    sign = exponent[-1] if cell.is_signed("B") else ZERO
    bits = list(exponent)
    while bits and bits[-1] == sign:
        bits.pop()
    for position, bit in enumerate(bits):
        if position > 0:
            square = net.binary("muli", square, square)
        if bit != ZERO:
            result = net.binary("muli", result, net.select((bit,), square, one))
    if sign == ZERO:
        return result
    wide = cell.operand("A", len(cell["A"]) + 1)
    is_unit = net.binary("ori", net.equal(wide, constant(1, len(wide))), net.all_set(wide))
    reciprocal = net.select(is_unit, net.select(exponent[:1], base, one), (ZERO,) * cell.width)
    return net.select((sign,), reciprocal, result)


def _sum_of_products(net: Netlist, cell: Cell) -> Signal:
    letters = {(ZERO, ZERO): "-", (ONE, ZERO): "0", (ZERO, ONE): "1"}
    cubes = [
        "".join(letters.get((clear, set_), "?") for clear, set_ in pieces(row, 2))
        for row in pieces(cell.bits("TABLE"), 2 * len(cell["A"]))
    ]
    return net.cover(cell["A"], [cube for cube in cubes if "?" not in cube])


def _gate(ports: str, function: Callable[..., int]) -> Rule:
    rows = range(1 << len(ports))
    table = sum((function(*constant(row, len(ports))) & 1) << row for row in rows)
    return lambda net, cell: net.truth_table(join(cell[port] for port in ports), table)


RULES: dict[str, Rule] = {
    "$pos": lambda _, cell: cell.operand("A", cell.width),
    "$buf": lambda _, cell: cell["A"],
    "$not": lambda net, cell: net.invert(cell.operand("A", cell.width)),
    "$neg": lambda net, cell: net.negate(cell.operand("A", cell.width)),
    "$slice": lambda _, cell: cell["A"][cell.number("OFFSET") :],
    "$concat": lambda _, cell: cell["A"] + cell["B"],
    "$and": _wordwise("andi"),
    "$or": _wordwise("ori"),
    "$xor": _wordwise("xori"),
    "$xnor": _inverted(_wordwise("xori")),
    "$bweqx": _inverted(_wordwise("xori")),
    "$add": _wordwise("addi"),
    "$sub": _wordwise("subi"),
    "$mul": _wordwise("muli"),
    "$div": _division("div"),
    "$mod": _division("rem"),
    "$pow": _power,
    "$reduce_and": lambda net, cell: net.all_set(cell["A"]),
    "$reduce_or": lambda net, cell: net.any_set(cell["A"]),
    "$reduce_bool": lambda net, cell: net.any_set(cell["A"]),
    "$reduce_xor": lambda net, cell: net.fold("xori", cell["A"] or (ZERO,)),
    "$reduce_xnor": lambda net, cell: net.invert(net.fold("xori", cell["A"] or (ZERO,))),
    "$logic_not": lambda net, cell: net.invert(net.any_set(cell["A"])),
    "$logic_and": _logical("andi"),
    "$logic_or": _logical("ori"),
    "$eq": _equal,
    "$ne": _inverted(_equal),
    "$eqx": _identical,
    "$nex": _inverted(_identical),
    "$lt": _less("AB"),
    "$gt": _less("BA"),
    "$ge": _inverted(_less("AB")),
    "$le": _inverted(_less("BA")),
    "$mux": lambda net, cell: net.select(cell["S"], cell["B"], cell["A"]),
    "$bwmux": lambda net, cell: net.add("blend", [cell["S"], cell["B"], cell["A"]], cell.width),
    # A net's value is 0 while it is z.
    "$tribuf": lambda net, cell: net.select(cell["EN"], cell["A"], resize((), cell.width)),
    "$lut": lambda net, cell: net.truth_table(cell["A"], cell.number("LUT")),
    "$sop": _sum_of_products,
    "$_BUF_": lambda _, cell: cell["A"],
    "$_NOT_": _gate("A", lambda a: ~a),
    "$_AND_": _gate("AB", lambda a, b: a & b),
    "$_NAND_": _gate("AB", lambda a, b: ~(a & b)),
    "$_OR_": _gate("AB", lambda a, b: a | b),
    "$_NOR_": _gate("AB", lambda a, b: ~(a | b)),
    "$_XOR_": _gate("AB", lambda a, b: a ^ b),
    "$_XNOR_": _gate("AB", lambda a, b: ~(a ^ b)),
    "$_ANDNOT_": _gate("AB", lambda a, b: a & ~b),
    "$_ORNOT_": _gate("AB", lambda a, b: a | ~b),
    "$_MUX_": _gate("ABS", lambda a, b, s: b if s else a),
    "$_NMUX_": _gate("ABS", lambda a, b, s: ~(b if s else a)),
    "$_TBUF_": _gate("AE", lambda a, e: a & e),
    "$_AOI3_": _gate("ABC", lambda a, b, c: ~((a & b) | c)),
    "$_OAI3_": _gate("ABC", lambda a, b, c: ~((a | b) & c)),
    "$_AOI4_": _gate("ABCD", lambda a, b, c, d: ~((a & b) | (c & d))),
    "$_OAI4_": _gate("ABCD", lambda a, b, c, d: ~((a | b) & (c | d))),
}
