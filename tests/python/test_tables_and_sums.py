"""Which programs get packed digits and wide sums, what they cost, and that they stay exact."""

import re
import runpy

import numpy as np
import pytest

from from_c.native import Native
from scytale import CompileOptions, Runner, ScytaleError
from scytale.compiler.driver import Module
from scytale.frontends.languages import read_source

HEAD = """\
import numpy as np
from scytale import I8, I16, U1, U4, U8, U10, U12, U16, U32, U64, Secret, Tensor
rng = np.random.default_rng(0)
"""


class Compiled:
    def __init__(self, path, **options):
        self.path, options = path, CompileOptions(**options)
        module = Module(read_source([path], options), options)
        self.program, self.text = module.program(), module.mlir().decode()
        self.report = self.program.report

    @property
    def forms(self):
        return set(re.findall(r"bulk\.(packed_lookup|packed_store|wide_sum)", self.text))

    def draw(self, seed):
        """Random arguments, or for seeds 0 and 1 the least and the greatest."""
        rng, arguments = np.random.default_rng(seed), []
        for port in self.program.signature.arguments:
            least = -(2 ** (port.width - 1)) if port.signedness == "signed" else 0
            most = least + 2**port.width - 1
            low, high = (least, most) if seed > 1 else [(least, least), (most, most)][seed]
            kind = np.uint64 if most >= 2**63 else np.int64
            arguments.append(rng.integers(low, high, port.shape, kind, endpoint=True))
        return arguments

    def expect(self, arguments):
        if self.path.suffix == ".c":
            native = Native(self.path, self.program.signature, self.path.parent, CompileOptions())
            return native.call([each.tolist() for each in arguments])
        results = runpy.run_path(self.path)["main"](*(each.copy()[()] for each in arguments))
        return [np.asarray(x).tolist() for x in (results if type(results) is tuple else [results])]

    def check(self, runner, seeds):
        for arguments in map(self.draw, seeds):
            got = runner.call(self.program, *(each.tolist() for each in arguments))
            assert got == self.expect(arguments)

    def simulate(self):
        """Also holds the run to the report, with arguments in either form."""
        for digits, counts in [(False, self.report), (True, self.report["fed_back"])]:
            runner = Runner(self.program.parameters, simulate=True, digits=digits)
            self.check(runner, [2])
            for key in ("blind_rotations", "expansions", "external_products"):
                ran = runner.report()[key]
                assert ran == counts[key] if counts["exact"] else ran <= counts[key]
        self.check(runner, [0, 1])


@pytest.fixture
def build(tmp_path):
    def build(text, suffix=".py", **options):
        path = tmp_path / f"source{suffix}"
        path.write_text(HEAD + text if suffix == ".py" else "#include <scytale.h>\n" + text)
        return Compiled(path, **options)

    return build


RETURNED = {
    "matrix by vector": """
def main(x: Secret[Tensor[[40], I8]], w: Tensor[[50, 40], I8]):
    return w.astype(np.int32) @ x""",
    "with a bias": """
def main(x: Secret[Tensor[[40], I8]], w: Tensor[[500, 40], I8], b: Tensor[[500], I16]):
    return w.astype(np.int32) @ x + b""",
    "matrix by matrix": """
W = rng.integers(-100, 100, (24, 30))
def main(x: Secret[Tensor[[20, 24], U8]]):
    return x @ W""",
    "zero points": """
def main(x: Secret[Tensor[[64], U8]], w: Tensor[[3, 64], U8]):
    return (w.astype(np.int32) - 131) @ (x.astype(np.int32) - 120)""",
    "a filter, in slices": """
K = rng.integers(-7, 8, (3, 3))
def main(x: Secret[Tensor[[20, 20], U8]]):
    return sum(K[i, j] * x[i : i + 18, j : j + 18] for i in range(3) for j in range(3))""",
    "a convolution": """
def main(x: Secret[Tensor[[300], I8]], k: Tensor[[16], I8]):
    return np.convolve(x.astype(np.int32), k, "valid")""",
    "sums of rows and of columns": """
def main(x: Secret[Tensor[[30, 40], U8]]):
    return x.sum(axis=0), x.sum(axis=1)""",
    "a plain loop": """
def main(x: Secret[Tensor[[3000], U12]]):
    total = 0
    for i in range(3000):
        total += (i % 7) * int(x[i])
    return total""",
    "two arrays": """
def main(x: Secret[Tensor[[90], U8]], y: Secret[Tensor[[70], I16]], w: Tensor[[90], I8]):
    return x @ w.astype(np.int64) + y.sum() - 5""",
    "totals in an array": """
def main(x: Secret[Tensor[[60, 16], U8]], w: Tensor[[60], I8]):
    totals = np.zeros(16, np.int64)
    for k, row in enumerate(x):
        totals += row.astype(np.int64) * w[k]
    return totals""",
    "a total for each public group": """
def main(x: Secret[Tensor[[600], U16]], group: Tensor[[600], U4]):
    totals = np.zeros(16, np.int64)
    for i in range(600):
        totals[group[i]] += x[i]
    return totals""",
    "under a public mask": """
def main(x: Secret[Tensor[[900], U16]], mask: Tensor[[900], U8]):
    return np.where(mask > 70, x, 0).sum()""",
    "at public positions": """
def main(x: Secret[Tensor[[256], U8]], at: Tensor[[900], U8], w: Tensor[[900], I8]):
    total = 0
    for i in range(900):
        total += int(x[at[i]]) * int(w[i])
    return total""",
    "a filter, window by window": """
def main(x: Secret[Tensor[[12, 12], U8]], k: Tensor[[5, 5], I8]):
    wide = k.astype(np.int32)
    rows = [[(wide * x[i : i + 5, j : j + 5]).sum() for j in range(8)] for i in range(8)]
    return np.array(rows)""",
    "a filter, tap by tap": """
def main(x: Secret[Tensor[[120], I16]], h: Tensor[[12], I8]):
    y = np.zeros(131, np.int64)
    for k in range(12):
        y[k : k + 120] += x.astype(np.int64) * h[k]
    return y""",
    "a multiple of a sum": """
def main(x: Secret[Tensor[[64], I8]], rows: Tensor[[200, 64], I8]):
    wide = rows.astype(np.int32)
    return (wide * wide).sum(axis=1) - 6 * (wide @ x)""",
    "a convolution with padding": """
def main(x: Secret[Tensor[[600], I8]], k: Tensor[[15], I8]):
    return np.convolve(x.astype(np.int32), k, "same")""",
    "scalars": """
def main(a: Secret[U16], b: Secret[I16], c: Secret[U16], rate: U16):
    return int(a) * int(rate) - 1000 * int(b) + int(c)""",
}


@pytest.mark.parametrize("name", RETURNED)
def test_a_sum_that_is_only_returned_takes_no_bootstrap(build, name):
    compiled = build(RETURNED[name])
    assert compiled.forms == {"wide_sum"}
    assert (compiled.report["blind_rotations"], compiled.report["expansions"]) == (0, 0)
    # With digits, each is rotated once, however many sums read it.
    ports = [port for port in compiled.program.signature.arguments if port.secret]
    digits = sum(np.prod(port.shape, dtype=int) * port.width // 2 for port in ports)
    # The report takes zeros of padding for digits too.
    assert compiled.report["fed_back"]["blind_rotations"] == digits + 56 * ("padding" in name)

    compiled.simulate()


C_PROGRAMS = {
    "wide_sum": """
SCYTALE_PROGRAM void layer(SCYTALE_SECRET const uint8_t x[64], const int8_t w[40][64],
                           const int16_t bias[40], int32_t out[40]) {
  for (int j = 0; j < 40; j++) {
    int32_t total = bias[j];
    for (int i = 0; i < 64; i++) total += w[j][i] * x[i];
    out[j] = total;
  }
}""",
    "packed_lookup": """
SCYTALE_PROGRAM void fetch(SCYTALE_SECRET uint16_t row, const uint8_t table[256][8],
                           uint8_t out[8]) {
  for (int i = 0; i < 8; i++) out[i] = table[row & 255][i];
}""",
}


@pytest.mark.parametrize("form", C_PROGRAMS)
def test_c_gets_the_same_forms(build, form):
    compiled = build(C_PROGRAMS[form], ".c")
    assert compiled.forms == {form}
    assert compiled.report["blind_rotations"] == 0
    compiled.simulate()


C_LOOPS = {
    "i, k, j": (
        "const uint8_t x[6][20], const int8_t w[20][700], int32_t y[6][700]",
        """for (int i = 0; i < 6; i++) {
             for (int j = 0; j < 700; j++) y[i][j] = 0;
             for (int k = 0; k < 20; k++)
               for (int j = 0; j < 700; j++) y[i][j] += x[i][k] * w[k][j];
           }""",
    ),
    "i, k, j, cleared first": (
        "const uint8_t x[5][12], const int8_t w[12][900], int32_t y[5][900]",
        """__builtin_memset(y, 0, 5 * 900 * 4);
           for (int i = 0; i < 5; i++)
             for (int k = 0; k < 12; k++)
               for (int j = 0; j < 900; j++) y[i][j] += x[i][k] * w[k][j];""",
    ),
    "computed weights for many totals": (
        "const uint8_t x[20], const int8_t w[20][70], int32_t y[70]",
        """for (int j = 0; j < 70; j++) y[j] = 0;
           for (int k = 0; k < 20; k++) {
             if (w[k][0] < -50) continue;
             for (int j = 0; j < 70; j++) y[j] -= x[k] * (w[k][j] - 3);
           }""",
    ),
    "a filter that scatters": (
        "const int8_t x[200], const int8_t h[32], int32_t y[231]",
        """for (int i = 0; i < 231; i++) y[i] = 0;
           for (int i = 0; i < 200; i++)
             for (int k = 0; k < 32; k++) y[i + k] += x[i] * h[k];""",
    ),
    "bounds in an array": (
        "const int8_t x[256], const int8_t w[256], const uint8_t ends[2], int32_t y[1]",
        """int32_t total = 0;
           for (int k = ends[0] / 4; k < ends[1]; k++) total += w[k] * x[k];
           y[0] = total;""",
    ),
    "borders": (
        "const uint8_t x[3][12][12], const int8_t w[3][3][3], int32_t y[12][12]",
        """for (int i = 0; i < 12; i++)
             for (int j = 0; j < 12; j++) {
               y[i][j] = 0;
               for (int c = 0; c < 3; c++)
                 for (int a = -1; a <= 1; a++) {
                   if (i + a < 0 || i + a >= 12) continue;
                   for (int b = -1; b <= 1; b++)
                     if (j + b >= 0 && j + b < 12)
                       y[i][j] += w[c][a + 1][b + 1] * x[c][i + a][j + b];
                 }
             }""",
    ),
    "a filter's start": (
        "const int16_t x[300], const int16_t h[32], int64_t y[300]",
        """for (int n = 0; n < 300; n++) {
             int64_t total = 0;
             for (int k = 0; k < 32; k++) if (k <= n) total += h[k] * x[n - k];
             y[n] = total;
           }""",
    ),
    "a window of run-time length": (
        "const int8_t x[300], const int8_t w[256], uint8_t first, int32_t y[1]",
        """int32_t total = 0;
           for (int k = first; k < 256; k++) total += w[k] * x[k + 44];
           y[0] = total;""",
    ),
}


@pytest.mark.parametrize("name", C_LOOPS)
def test_loops_are_wide_however_they_are_written(build, name):
    compiled = build(
        "SCYTALE_PROGRAM void f(SCYTALE_SECRET {}) {{ {} }}".format(*C_LOOPS[name]), ".c"
    )
    assert compiled.forms == {"wide_sum"}
    assert (compiled.report["blind_rotations"], compiled.report["expansions"]) == (0, 0)
    compiled.simulate()


def test_a_count_with_no_bound_takes_only_the_terms_that_run(build, encrypted):
    compiled = build(
        """
SCYTALE_PROGRAM int32_t f(SCYTALE_SECRET const uint8_t x[500], const int8_t w[500], int n) {
  int32_t total = 0;
  for (int k = 0; k < n; k++) total += w[k % 500] * x[k % 500];
  return total;
}""",
        ".c",
    )
    assert compiled.forms == {"wide_sum"}
    x, w, _ = (each.tolist() for each in compiled.draw(2))
    terms = np.tile(np.multiply(x, w), 2)
    for n in (-1, 3, 700):
        runner = Runner(compiled.program.parameters, simulate=True, digits=True)
        assert runner.call(compiled.program, x, w, n) == [terms[: max(n, 0)].sum()]
        assert runner.report()["blind_rotations"] == 4 * np.clip(n, 0, 500)
    assert encrypted(compiled.program).call(compiled.program, x, w, 700) == [terms[:700].sum()]


def test_a_multiple_that_is_read_is_made_from_the_digits_of_its_sum(build):
    text = """
def main(x: Secret[Tensor[[500], U8]], w: Tensor[[500], I8]):
    return (w.astype(np.int64) @ x * {}) > 5"""
    assert "-> <25, signed" in build(text.format(2**20 + 1)).text


def test_a_sum_is_taken_apart_only_as_far_as_it_is_read(build):
    text = """
def main(x: Secret[Tensor[[2000], U16]]):
    return (x.sum() & {}) == 5"""
    low, whole = build(text.format(2**6 - 1)), build(text.format(2**27 - 1))
    assert (low.report["blind_rotations"], whole.report["blind_rotations"]) == (6, 28)
    low.simulate()


def test_a_later_layer_is_wide_too(build, encrypted):
    compiled = build("""
A, B = rng.integers(-127, 128, (48, 20)), rng.integers(-127, 128, (20, 2))
def main(x: Secret[Tensor[[48], U8]]):
    return np.clip((x @ A) >> 10, 0, 255) @ B""")
    assert compiled.text.count("= bulk.addends") == 2
    compiled.simulate()
    compiled.check(encrypted(compiled.program), [2])


def test_a_sum_past_the_noise_is_made_in_pieces(build):
    compiled = build("""
def main(x: Secret[Tensor[[100_000], U16]]):
    return x.sum() > 3_276_750_000""")
    assert compiled.text.count("bulk.wide_sum") > 1
    assert compiled.report["blind_rotations"] < 400


@pytest.mark.parametrize(
    "body",
    [
        "np.clip(x[:9] @ np.arange(9), 0, 255)",
        "np.abs(x.astype(np.int16) - 100).sum()",
        "np.cumsum(x)",
        "x.sum(), x.max()",
    ],
)
def test_a_sum_that_would_lose_stays_in_its_circuit(build, body):
    assert build(f"def main(x: Secret[Tensor[[100], U8]]):\n    return {body}").forms == set()


LOOKUPS = {
    "a row": ("i: Secret[U10], t: Tensor[[1024, 12], U8]", "t[i]"),
    "a long row": ("i: Secret[U4], t: Tensor[[16, 3000], U8]", "t[i]"),
    "a column": ("i: Secret[U8], t: Tensor[[6, 256], I16]", "t[:, i]"),
    "two of its fields": ("i: Secret[U10], t: Tensor[[1024, 50], U8]", "t[i, 3], t[i, 40]"),
    "two indices": ("i: Secret[U4], j: Secret[U8], t: Tensor[[16, 256], U32]", "t[i, j]"),
    "a public page": ("p: U1, i: Secret[U10], t: Tensor[[2, 1024], U16]", "t[p, i]"),
    "many indices": ("i: Secret[Tensor[[600], U8]], t: Tensor[[256, 4], U16]", "t[i]"),
    "constants": ("i: Secret[U12]", "ROWS[i]"),
    "secret words": ("i: Secret[U8], t: Secret[Tensor[[256], U32]]", "t[i]"),
    "secret rows": ("i: Secret[U4], t: Secret[Tensor[[16, 20], U12]]", "t[i]"),
}


def build_lookup(build, name):
    parameters, body = LOOKUPS[name]
    rows = "ROWS = rng.integers(0, 2**13, (4096, 6))"
    return build(f"{rows}\ndef main({parameters}):\n    return {body}")


@pytest.mark.parametrize("name", LOOKUPS)
def test_a_read_at_a_secret_index_is_packed(build, name):
    compiled = build_lookup(build, name)
    assert compiled.forms == {"packed_lookup"}
    assert compiled.report["blind_rotations"] == 0
    if name != "many indices":
        assert compiled.text.count("bulk.packed_lookup") == 1
        assert compiled.report["external_products"] < 500
    compiled.simulate()


@pytest.mark.parametrize("name", ["a column", "two indices", "constants", "secret rows"])
def test_a_packed_read_is_right_encrypted(build, encrypted, name):
    compiled = build_lookup(build, name)
    compiled.check(encrypted(compiled.program), [1, 2])


def test_a_chain_of_lookups_follows_a_computed_index(build, encrypted):
    compiled = build("""
def main(text: Secret[Tensor[[5], U8]], moves: Tensor[[1024, 256], U10]):
    state = 0
    for symbol in text:
        state = moves[state, symbol]
    return state""")
    assert compiled.report["blind_rotations"] == 4 * 5
    compiled.simulate()
    compiled.check(encrypted(compiled.program), [2])


def test_constants_in_a_public_column_are_packed_for_a_computed_index_too(build):
    compiled = build("""
ROWS = rng.integers(0, 256, (4096, 4))
def main(i: Secret[U12], j: Secret[U12], column: U1):
    return ROWS[i ^ j, column]""")
    assert compiled.report["external_products"] < 200
    compiled.simulate()


def test_a_computed_table_is_packed_once_for_many_reads(build, encrypted):
    compiled = build("""
def main(x: Secret[Tensor[[1024], U8]], at: Secret[Tensor[[100], U10]]):
    return (x ^ (x >> 1))[at]""")
    assert compiled.text.count("bulk.pack ") == 1
    compiled.simulate()
    runner = Runner(compiled.program.parameters, simulate=True)
    compiled.check(runner, [2])
    assert runner.report()["external_products"] < 25_000
    compiled.check(encrypted(compiled.program), [2])


C_TABLES = {
    "rows": ("const uint8_t t[{}][32], uint8_t out[32]", "memcpy(out, t[i], 32);"),
    "records": ("const struct record t[{}], struct record out[1]", "out[0] = t[i];"),
    "flat": (
        "const uint8_t t[{} * 32], uint8_t out[32]",
        "for (int j = 0; j < 32; j++) out[j] = t[i * 32 + j];",
    ),
}


@pytest.mark.parametrize("name", C_TABLES)
def test_a_table_in_c_may_be_larger_than_a_variable(build, name):
    def build_table(rows):
        parameters, body = C_TABLES[name]
        return build(
            f"""#include <string.h>
struct record {{ uint32_t id; uint16_t price; uint8_t name[26]; }};
SCYTALE_PROGRAM void f(SCYTALE_SECRET uint32_t i, {parameters.format(rows)}) {{ {body} }}""",
            ".c",
        )

    assert build_table(30_000_000).report["external_products"] < 30_000_000 / 6
    small = build_table(300)
    assert small.forms == {"packed_lookup"}
    data = np.random.default_rng(0).integers(0, 256, (300, 32)).tolist()
    rows = [[row[0] << 20, row[1], row[6:]] for row in data]
    table, row = {
        "rows": (data, data[299]),
        "records": (rows, rows[299:]),
        "flat": (np.ravel(data), data[299]),
    }[name]
    runner = Runner(small.program.parameters, simulate=True)
    assert runner.call(small.program, 299, table) == [row]


@pytest.mark.parametrize("rows", [256, 9000])
def test_a_large_table_is_widened_without_a_copy(build, rows):
    compiled = build(f"""
def main(x: Secret[Tensor[[512], I8]], i: Secret[U8], table: Tensor[[{rows}, 512], I8]):
    wide = table.astype(np.int32)
    return wide @ x, wide[i, 3] * 2, wide[5:8] @ x""")
    assert compiled.forms == {"wide_sum", "packed_lookup"}
    assert not re.search(rf"tensor\.(splat|insert).*tensor<{rows * 512}xi", compiled.text)
    arguments = compiled.draw(2)
    runner = Runner(compiled.program.parameters, simulate=True)
    assert runner.call(compiled.program, *arguments) == compiled.expect(arguments)


def test_a_program_does_not_grow_with_its_public_table(build, tmp_path):
    sizes = []
    for rows in (2**12, 2**25):
        compiled = build(f"def main(i: Secret[U32], t: Tensor[[{rows}, 32], U8]):\n    return t[i]")
        compiled.program.save(tmp_path / "program.scy")
        sizes.append((tmp_path / "program.scy").stat().st_size)
    assert sizes[1] < 1.25 * sizes[0]


@pytest.mark.parametrize(
    ("table", "limit"),
    [
        (f"Tensor[[{2**25 + 1}, 32], U8]", "1,?073,?741,?824"),
        ("Secret[Tensor[[5_000_000], U8]]", "4,?194,?304"),
    ],
)
def test_a_table_past_the_limit_is_refused(build, table, limit):
    with pytest.raises(ScytaleError, match=limit):
        build(f"def main(i: Secret[U32], t: {table}):\n    return t[i]")


STORES = {
    "a word": ("t: Secret[Tensor[[1024], U16]], i: Secret[U10], v: Secret[U16]", "t[i] = v"),
    "a row": (
        "t: Secret[Tensor[[256, 3], U8]], i: Secret[U8], v: Secret[Tensor[[3], U8]]",
        "t[i] = v",
    ),
    "under a branch": (
        "t: Secret[Tensor[[1024], U8]], i: Secret[U10], j: Secret[U10]",
        "if t[i] > t[j]:\n        t[i], t[j] = t[j], t[i]",
    ),
}


@pytest.mark.parametrize("name", STORES)
def test_a_write_at_a_secret_index_is_packed(build, encrypted, name):
    compiled = build("def main({}):\n    {}\n    return t".format(*STORES[name]))
    assert "packed_store" in compiled.forms
    assert compiled.report["blind_rotations"] <= 20
    # The report has only a bound, since the table's layout shows at run time.

    runner = Runner(compiled.program.parameters, simulate=True)
    compiled.check(runner, [2])
    assert runner.report()["external_products"] < 600
    compiled.simulate()
    compiled.check(encrypted(compiled.program), [2, 3])


def test_more_writes_than_the_noise_allows_stay_in_circuits(build):
    text = """
def main(t: Secret[Tensor[[128], U8]], at: Secret[Tensor[[{}], U8]], i: Secret[U8]):
    for each in at:
        t[each >> 1] = each
    return t[i >> 1]"""
    assert "packed_store" in build(text.format(6)).forms
    assert "packed_store" not in build(text.format(40)).forms


@pytest.mark.parametrize("params", ["one-bit-128", "two-bit-128", "two-bit-40", "auto"])
def test_other_parameter_sets_have_both_forms(build, encrypted, params):
    compiled = build(
        """
def main(x: Secret[Tensor[[64], U8]], w: Tensor[[64], I8], i: Secret[U10], t: Tensor[[1024], U8]):
    return w.astype(np.int32) @ x, t[i]""",
        params=params,
    )
    assert compiled.forms == {"wide_sum", "packed_lookup"}
    compiled.check(encrypted(compiled.program), [2])


def test_the_lut_mapper_keeps_to_the_paper(build):
    text = "def main(x: Secret[Tensor[[8], U16]]):\n    return x.sum()"
    assert (build(text).forms, build(text, mapper="lut").forms) == ({"wide_sum"}, set())
