"""Elaborates a design, inside the process that `toolchain/run_yosys.py` starts.

It runs the `commands` of a JSON job. If there is a `top`, it then takes that module through the
job's `steps` and writes it as JSON to `output`. The user's names and values go to Yosys as single
arguments or through its API, and are never part of a script.
"""

import json
from collections import defaultdict
from pathlib import Path
from typing import Any

DRIVER_CELL = "scytale_driver"
"""Stands for each assignment to a wire that has several, which Yosys would short together."""
CONTROL = "scytale_control"
"""Marks the multiplexers that stand for a flip-flop's enable or reset."""
ON_LOOP = "scytale_on_loop"
"""Marks the cells that feed themselves as whole words, though perhaps no bit does."""

_STRING_FLAG, _SIGNED_FLAG = 1, 2
_FLIP_FLOPS = "t:$*dff* t:$_*DFF*"
_PROCESS_MUXES = "c:*$procmux$* t:$mux t:$pmux %u %i"


class RefusalError(Exception):
    """Has a message, and a `src` attribute to point at."""


class Elaboration:
    def __init__(self, yosys: Any, design: Any, job: dict[str, Any]) -> None:
        self.yosys, self.design, self.job = yosys, design, job

    def call(self, *arguments: str) -> None:
        self.yosys.Pass.call(self.design, self.yosys.StringVector(arguments))

    def script(self, *commands: str) -> None:
        for command in commands:
            self.call(*command.split())

    def run(self) -> None:
        for command in self.job["commands"]:
            self.call(*command)
        if "top" in self.job:
            top = self.derive_top()
            for module in self.modules():
                module.set_bool_attribute("\\top", module.name == top.name)
            for step in self.job["steps"]:
                getattr(self, step)()
            self.mark_loops()
            self.call("write_json", self.job["output"])

    def modules(self) -> list[Any]:
        return list(self.design.modules_.values())

    def derive_top(self) -> Any:
        """slang has elaborated it already. Yosys's own reader has left it abstract."""
        name = self.job["top"]
        top = self.design.module(self.yosys.IdString(f"\\{name}"))
        if abstract := self.design.module(self.yosys.IdString(f"$abstract\\{name}")):
            known = [str(parameter)[1:] for parameter in abstract.avail_parameters]
            values = self.yosys.IdstringToConstDict()
            for parameter, setting in self.job["parameters"].items():
                if parameter in known:
                    value = self.yosys.Const.from_string(setting["bits"])
                    value.flags = _SIGNED_FLAG * setting["signed"]
                    value.flags |= _STRING_FLAG * setting["is_string"]
                    values[self.yosys.IdString(f"\\{parameter}")] = value
            top = self.design.module(abstract.derive(self.design, values))
        if top is None or top.get_blackbox_attribute(True):
            raise RefusalError(f"{name} is empty, or marked as a black box", "")
        return top

    def flatten(self) -> None:
        self.script("hierarchy")
        self.check_instances()
        self.script("hierarchy -check", "setattr -unset keep_hierarchy")
        self.script("setattr -mod -unset keep_hierarchy")
        # For the caller, which knows the arrays that must not become registers.
        self.script("select -list w:*$mem2reg_*")
        # A ROM in place of a `case` would not take the default on x.
        self.script("proc -noopt" + " -norom" * self.job["four_state"])
        for module in self.modules():
            self.mark_contested_wires(module)
        self.script(f"insbuf -buf {DRIVER_CELL} A Y a:scytale_contested")
        self.script("flatten -wb -noscopeinfo", "chformal -remove")

    def simplify(self) -> None:
        # Yosys's folders must not see a division, since they make one by zero an x.
        if self.job["four_state"]:
            # Nor an `if`: they swap its arms to save an inverter, but x takes the `else`.
            self.script(f"opt_expr -keepdc t:$div t:$mod %u {_PROCESS_MUXES} %u %n")
        else:
            self.script("opt_expr -mux_undef t:$div t:$mod %u %n")
        self.script("opt_clean", "opt_reduce")
        self.script("memory_narrow", "memory_nordff", "memory_collect", "opt_clean")

    def unmap_flip_flops(self) -> None:
        """Leaves them only a clock. One with an asynchronous load keeps its `AD`, to be checked."""
        self.script("select -set earlier t:*")
        loads = {
            str(cell.name): self.yosys.SigSpec(cell.getPort("\\AD"))
            for cell in self.design.top_module().cells_.values()
            if cell.hasPort("\\AD")
        }
        self.script(f"async2sync {_FLIP_FLOPS}", f"dffunmap {_FLIP_FLOPS}")
        self.script(f"setattr -set {CONTROL} 1 t:$mux @earlier %d")
        for name, load in loads.items():
            self.design.top_module().cell(self.yosys.IdString(name)).setPort("\\AD", load)

    def mark_loops(self) -> None:
        """A memory is taken apart meanwhile, since its reads do not wait for its writes."""
        logic = f"{_FLIP_FLOPS} t:$ff t:$_FF_ %% %n"
        self.script("memory_unpack", f"scc -all_cell_types -set_attr {ON_LOOP} 1 {logic}")
        self.script("memory_collect")

    def check_instances(self) -> None:
        """As `hierarchy -check` does, but with a line."""
        gates = self.yosys.CellTypes()
        gates.setup_stdcells()
        gates.setup_stdcells_mem()
        ports = {
            str(x): {*map(str, y.inputs), *map(str, y.outputs)} for x, y in gates.cell_types.items()
        }
        for module in self.modules():
            for cell in module.cells_.values():
                kind = str(cell.type)
                if kind.startswith("$_"):
                    _check_gate(cell, kind, ports.get(kind))
                if kind.startswith("$") and not kind.startswith("$paramod"):
                    continue
                child = self.design.module(cell.type)
                name = kind.split("\\")[1]
                if child is None or child.get_blackbox_attribute(True):
                    problem = "is not defined" if child is None else "has no body"
                    raise _refusal(
                        cell, f"the module {name} {problem}, so it is a black box; add its source"
                    )
                for port in cell.connections_:
                    if (wire := child.wire(port)) is None or not wire.port_id:
                        raise _refusal(cell, f"the module {name} has no port '{str(port)[1:]}'")

    def mark_contested_wires(self, module: Any) -> None:
        """Those with several drivers. One on an inout port may have others in another module."""
        driven: defaultdict[str, int] = defaultdict(int)
        contested: set[str] = set()

        def drive(signal: Any, is_shared: bool = False) -> None:
            is_whole = signal.is_chunk()
            ones = (1 << (signal.size() if is_whole else 1)) - 1
            for chunk in [signal.as_chunk()] if is_whole else signal.to_sigbit_vector():
                if (wire := chunk.wire) is not None:
                    name, bits = str(wire.name), ones << chunk.offset
                    if is_shared or wire.port_input or driven[name] & bits:
                        wire.set_bool_attribute("\\scytale_contested")
                        contested.add(name)
                    driven[name] |= bits

        for target, _ in module.connections():
            drive(target)
        outputs = []
        for cell in module.cells_.values():
            for port, signal in cell.connections_.items():
                if cell.output(port):
                    drive(signal, is_shared=cell.input(port))
                    if not cell.input(port):
                        outputs.append((cell, port, self.yosys.SigSpec(signal)))
        # A cell's output becomes an assignment too.
        for number, (cell, port, signal) in enumerate(outputs if contested else ()):
            if any(x.wire and str(x.wire.name) in contested for x in signal.to_sigbit_vector()):
                name = self.yosys.IdString(f"$scytale_driver${number}")
                between = self.yosys.SigSpec(module.addWire(name, signal.size()))
                module.connect(signal, between)
                cell.setPort(port, between)


def _check_gate(cell: Any, kind: str, ports: set[str] | None) -> None:
    if ports is None:
        raise _refusal(cell, f"Yosys has no gate {kind}, so it is a black box")
    for port in sorted(ports ^ set(map(str, cell.connections_))):
        problem = "is not connected" if port in ports else "does not exist"
        raise _refusal(cell, f"the port {port[1:]} of this {kind} {problem}")


def _refusal(item: Any, message: str) -> RefusalError:
    return RefusalError(message, item.get_src_attribute())


def main(yosys: Any, design: Any, job_file: str) -> None:
    job = json.loads(Path(job_file).read_text())
    try:
        Elaboration(yosys, design, job).run()
    except RefusalError as refusal:
        message, source = refusal.args
        report = {"refusal": {"message": message, "source": source}}
        Path(job["output"]).write_text(json.dumps(report))
