"""Prints a loop that carries a thousand words, and refreshes each in every round."""

WIDTH = 1000


def listed(pattern: str, separator: str = ", ") -> str:
    return separator.join(pattern.format(index) for index in range(WIDTH))


print(f"""
func.func @wide(%word: !bit) -> !bit attributes {{scytale.entry}} {{
  %one = arith.constant 1 : i32
  %end = arith.constant 1000001 : i32
  %last:{WIDTH} = scf.for %i = %one to %end step %one
      iter_args({listed("%old{0} = %word")}) -> ({listed("!bit")}) : i32 {{
    {listed("%new{0} = func.call @refresh(%old{0}) : (!bit) -> !bit", " ")}
    scf.yield {listed("%new{0}")} : {listed("!bit")}
  }}
  return %last#{WIDTH - 1} : !bit
}}""")
