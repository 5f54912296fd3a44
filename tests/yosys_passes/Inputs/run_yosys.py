"""Usage: run_yosys.py PLUGIN COMMAND..."""

import sys

from pyosys import libyosys as yosys

design = yosys.Design()
for command in [f"plugin -i {sys.argv[1]}", *sys.argv[2:]]:
    yosys.run_pass(command, design)
