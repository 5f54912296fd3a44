"""list, explain and search for parameter sets"""

import json
from collections.abc import Iterator, Sequence
from contextlib import nullcontext

from scytale import parameters
from scytale.cli.compile_flags import add_compile_options, compile_options
from scytale.cli.parser import Parser, add_insecure_flag, integer_between
from scytale.cli.rows import one_line, power_of_two
from scytale.compiler.parameter_search import DIGIT_WIDTHS, Goal, search, search_for_program
from scytale.frontends.languages import read_source
from scytale.frontends.options import CompileOptions
from scytale.parameters import Description
from scytale.support import files

_count = integer_between(1, 10_000_000)
_digit_width = integer_between(min(DIGIT_WIDTHS), max(DIGIT_WIDTHS))
_GADGETS = ("keyswitch", "bootstrap", "selector", "trace", "scheme_switch")


def dispatch(arguments: Sequence[str]) -> None:
    actions = {"list": _list, "show": _show, "predict": _predict, "search": _search}
    summaries = (f"{name:9}{action.__doc__}" for name, action in actions.items())
    name = Parser("scytale params", __doc__).choose("action", summaries, actions, arguments)

    parser = Parser(f"scytale params {name}", actions[name].__doc__)
    parser.add_argument("--json", action="store_true", help="print everything, as JSON")
    actions[name](parser, arguments[1:])


def _list(parser: Parser, arguments: Sequence[str]) -> None:
    """compare the shipped sets"""
    given = parser.parse(arguments)
    sets = parameters.shipped_sets()
    if given.json:
        print(json.dumps(sets))
        return
    rows = [("name", "digit", "security", "failure", "path", "server key", "bootstrap")]
    for each in sets:
        rows.append(
            (
                each["name"] + (" (default)" if each is sets[0] else ""),
                f"{each['parameters']['digit_width']} bit",
                f"{int(each['security_bits'])} bits",
                power_of_two(each["log2_failure_target"]),
                f"{each['longest_path']['distinct_selectors']:,}",
                _megabytes(each["server_key_bytes"]),
                f"{_bootstrap_seconds(each) * 1e3:.1f} ms",
            )
        )
    for name, *cells in rows:
        print(f"{name:26}" + "".join(f"{cell:>11}" for cell in cells))


def _show(parser: Parser, arguments: Sequence[str]) -> None:
    """explain one set: its security, failure rate, key size and speed"""
    _add_set(parser)
    given = parser.parse(arguments)
    description = parameters.describe(
        given.set, allow_insecure_parameters=given.allow_insecure_parameters
    )
    print(json.dumps(description) if given.json else "\n".join(_explain(description)))


def _predict(parser: Parser, arguments: Sequence[str]) -> None:
    """give the noise and the failure rates of a digit after a chain of CMUXes"""
    _add_set(parser)
    add = parser.add_argument
    add("--length", metavar="L", type=integer_between(0, 10_000_000), required=True, help="CMUXes")
    add("--uses", metavar="U", type=_count, default=1, help="the uses of each selector (1)")
    add("--width", metavar="W", type=_digit_width, help="the digit's bits (as in the set)")
    add("--weight", metavar="M", type=_count, default=1, help="multiply the digit by this (1)")
    given = parser.parse(arguments)
    prediction = parameters.predict_chain(
        given.set,
        given.length,
        uses=given.uses,
        width=given.width,
        weight=given.weight,
        allow_insecure_parameters=given.allow_insecure_parameters,
    )
    if given.json:
        print(json.dumps(prediction))
        return
    for key, value in prediction.items():
        print(f"{key.removeprefix('log2_').replace('_', ' '):20}{power_of_two(value)}")


def _search(parser: Parser, arguments: Sequence[str]) -> None:
    """find the fastest secure set for a failure target and, if given, a program"""
    _add_search_flags(parser)
    given = parser.parse(arguments)
    options = compile_options(parser, given)
    if options.params is not None or options.allow_insecure_parameters:
        parser.error("search makes a secure set of its own, so it takes no other")
    if not given.sources and options != CompileOptions(max_failure=options.max_failure):
        parser.error("options for compiling need a SOURCE")
    if not given.sources and None not in (given.failure, options.max_failure):
        parser.error("without a SOURCE, --max-failure is --failure; give only one")
    if given.output:
        parser.refuse_overwrite(given.output, *given.sources)
    goal = Goal(
        name=given.name,
        failure=options.max_failure
        if given.failure is None and not given.sources
        else given.failure,
        digit_width=given.digit_width,
        path=given.path,
        products=given.products,
        polynomial_size=given.polynomial_size,
        max_key_bytes=given.max_key_size and given.max_key_size * 1_000_000,
    )
    with files.output(given.output) if given.output else nullcontext() as write:
        if given.sources:
            found = search_for_program(goal, read_source(given.sources, options), options)
        else:
            found = search(goal)
        text = found.pop("text")
        if write:
            write(text.encode())
    if given.output != files.STANDARD_STREAM:
        print(json.dumps(found) if given.json else "\n".join(_explain(found)))


def _add_set(parser: Parser) -> None:
    parser.add_argument("set", metavar="NAME|FILE", nargs="?", default="default", help="the set")
    add_insecure_flag(parser)


def _add_search_flags(parser: Parser) -> None:
    add = parser.add_text
    parser.add_path("sources", "a program to suit", "SOURCE", nargs="*", default=[])
    parser.add_path("-o --output", "write the set's file; - is stdout")
    add("--name", "NAME", "what to call the set", default=Goal.name)
    add("--failure", "P", "the most that one bootstrap may fail with (2^-128)")
    add("--max-key-size", "MB", "the largest server key, in megabytes", type=_count)
    add("--digit-width", "BITS", "2, or what suits the program", type=_digit_width)
    add("--path", "L", "the CMUXes that a digit must survive: 800, or the program's", type=_count)
    meaning = "the external products to time with each bootstrap: 50, or the program's"
    parser.add_count("--products", meaning, 0, 1_000_000)
    sizes = (256, 512, 1024, 2048, 4096)
    add("--polynomial-size", "N", "try only this size", type=int, choices=sizes)
    add_compile_options(parser)


def _explain(description: Description) -> Iterator[str]:
    numbers, paths = description["parameters"], description["longest_path"]
    seconds = description["estimated_seconds"]
    bits = int(description["security_bits"])
    basis = "the curve of tfhe-rs"
    if "lwe_block_size" in numbers:
        basis += ", and Scytale's own argument for a block binary key"
    facts = {
        "security": f"{bits} bits by {basis}" + (": INSECURE" if bits < 128 else ""),
        "failure": f"at most {power_of_two(description['log2_failure_target'])} a bootstrap, "
        f"and {power_of_two(description['log2_failure_noiseless'])} for a fresh digit",
        "longest path": f"{paths['distinct_selectors']:,} CMUXes, "
        f"or {paths['one_selector']:,} under one selector",
        "server key": f"{_megabytes(description['server_key_bytes'])}, "
        f"and {_megabytes(description['server_key_memory_bytes'])} in memory",
        "blind rotation": f"{seconds['blind_rotation'] * 1e3:.1f} ms in a full batch, "
        f"and {seconds['lone_blind_rotation'] * 1e3:.1f} ms alone (estimated, on one core)",
        "selector": f"{seconds['selector'] * 1e3:.2f} ms after a rotation, "
        f"and {seconds['expansion'] * 1e3:.2f} ms from a fresh bit",
        "CMUX": f"{seconds['external_product'] * 1e6:.0f} us",
        "dimensions": f"{numbers['digit_width']}-bit digits, n = {numbers['lwe_dimension']}, "
        f"k = {numbers['glwe_dimension']}, N = {numbers['polynomial_size']}",
        "levels x bits": ", ".join(
            f"{key.replace('_', ' ')} {numbers[key]['levels']}x{numbers[key]['base_log']}"
            for key in _GADGETS
        ),
        "content hash": description["content_hash"],
    }
    if program := description.get("program"):
        facts["this program"] = (
            f"{program['blind_rotations']:,} blind rotations, "
            f"{program['estimated_seconds']:,.2f} s, "
            f"failure {power_of_two(program['log2_failure'])}"
        )
    # A file's description comes from whoever wrote it.
    yield one_line(f"{description['name']}: {numbers['description']}")
    yield from (f"  {label:16}{value}" for label, value in facts.items())


def _bootstrap_seconds(description: Description) -> float:
    seconds, width = description["estimated_seconds"], description["parameters"]["digit_width"]
    return float(seconds["blind_rotation"] + width * seconds["selector"])


def _megabytes(size: int) -> str:
    return f"{size / 1e6:.1f} MB"
