"""What an error quotes of the source stays with the program, and is in no result file."""

import pytest

from scytale import CheckError, Ciphertexts, ClientKey, Runner, compile_file

C = """#include <assert.h>
#include <scytale.h>
uint8_t f(SCYTALE_SECRET uint8_t x, uint8_t n) {{
  static const uint8_t hidden_table[7] = {{1}}, *start = hidden_table;
  {};
  return x;
}}
"""
VERILOG = """module f(input [7:0] x, output [7:0] y);
  always @* assert (x != 173);
  assign y = x;
endmodule
"""
PYTHON = """from scytale import U8, Secret
def f(x: Secret[U8]) -> U8:
    return [U8(n) for n in range(37)][x]
"""
ASSERTION = "the assertion does not hold"

# The source, what the server's error quotes, and the client's whole message.
CASES = {
    "secret.c": (C.format("assert(x != 173)"), "x != 173", ASSERTION),
    "public.c": (C.format("assert(n != 173)"), "n != 173", ASSERTION),
    "message.c": (C.format('assert(x != 173 && "not that")'), "x != 173", "not that"),
    "operand.c": (C.format('assert(x < sizeof "hidden")'), "hidden", ASSERTION),
    "pointer.c": (C.format("x = start[x]"), "hidden_table", "index out of range"),
    "subscript.c": (C.format("x = hidden_table[x]"), "7 elements", "index out of range"),
    "table.py": (PYTHON, "length of 37", "index out of range"),
    "design.sv": (VERILOG, "x != 173", ASSERTION),
}


@pytest.fixture(scope="module")
def client():
    return ClientKey.generate()


@pytest.mark.parametrize("name", CASES)
def test_no_result_file_quotes_the_source(name, client, tmp_path):
    source, quoted, message = CASES[name]
    (tmp_path / name).write_text(source)
    program = compile_file(tmp_path / name)
    own = [("n", 173)] if name.endswith(".c") else []
    with pytest.raises(CheckError) as raised:
        Runner(program.parameters, simulate=True, threads=1).call(program, *[173] * (1 + len(own)))
    assert quoted in raised.value.message

    server = client.server_key()
    (row,) = program.evaluate_calls(server, [([program.encrypt(client, 173)], own)])
    results = Ciphertexts.of_row(row)
    (fed_back,) = program.evaluate_calls(server, [([results], own)])
    for each in (results, server.compress(results), Ciphertexts.of_row(fed_back)):
        stored = each.to_bytes()
        assert quoted.encode() not in stored
        with pytest.raises(CheckError) as raised:
            client.decrypt(Ciphertexts.from_bytes(stored))
        assert (raised.value.message, raised.value.line) == (message, None)
