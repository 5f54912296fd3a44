"""Runs as a script in a process of its own, since Yosys exits on any error.

Usage: yosys_driver.py JOB.json. It reads the job's Verilog, flattens the top module, and writes it
as JSON to the job's `output`. The user's names and values go to Yosys as single arguments or
through its API, and are never part of a script.
"""

import json
import re
import sys
import threading
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

REFUSED = 3
"""The exit status for a design that was read, and is at fault."""
DRIVER_CELL = "scytale_driver"
"""Stands for each assignment to a wire that has several, which Yosys would short together."""

_STRING_FLAG, _SIGNED_FLAG = 1, 2
_OUTLINE = re.compile(
    r"AST_(?:MODULE <.*> str='\$abstract\\(?P<module>\S+)'"
    r"|CELLTYPE <.*> str='\\(?P<instance>\S+)'|WIRE <.* port=\d)"
)
_SLANG = [
    "--threads=1",
    "--single-unit",
    "--allow-use-before-declare",
    "--relax-enum-conversions",
    "--allow-merging-ansi-ports",
    "--ignore-timing",
    "--ignore-assertions",
    "--empty-blackboxes",
    "--unroll-limit=1000000",
    "--timescale=1ns/1ns",
    "-Wnone",
]


class RefusalError(Exception):
    """Has a message, and a `src` attribute to point at."""


class Elaboration:
    def __init__(self, job: dict[str, Any]) -> None:
        from pyosys import libyosys

        self.yosys = libyosys
        self.design = libyosys.Design()
        self.job = job

    def call(self, *arguments: str) -> None:
        self.yosys.Pass.call(self.design, self.yosys.StringVector(arguments))

    def script(self, *commands: str) -> None:
        for command in commands:
            self.call(*command.split())

    def run(self) -> None:
        name, top = self.read_with_slang() if self.job["reader"] == "slang" else self.read()
        for module in self.modules():
            module.set_bool_attribute("\\top", module.name == top.name)
        self.script("hierarchy")
        self.check_instances()
        self.script("hierarchy -check", "setattr -unset keep_hierarchy")
        self.script("setattr -mod -unset keep_hierarchy", "proc -noopt", "tribuf")
        self.script("flatten -wb -noscopeinfo", "tribuf -logic", "chformal -remove")
        self.mark_contested_wires(self.design.top_module())
        self.script(f"insbuf -buf {DRIVER_CELL} A Y a:scytale_contested")
        # Yosys's folders must not see a division, since they make one by zero an x.
        self.script("opt_expr -mux_undef t:$div t:$mod %u %n", "opt_clean", "opt_reduce")
        self.script("memory_narrow", "memory_nordff", "memory_collect", "opt_clean")
        self.design.top_module().set_string_attribute("\\scytale_name", name)
        self.call("write_json", self.job["output"])

    def modules(self) -> list[Any]:
        return list(self.design.modules_.values())

    def read(self) -> tuple[str, Any]:
        """No module is elaborated before the top is known, as its defaults may be invalid."""
        job = self.job
        self.parse("read_verilog")
        abstract = {str(x.name).partition("\\")[2]: x for x in self.modules()}
        name = self.choose_top(abstract, self.find_roots)
        known = [str(parameter)[1:] for parameter in abstract[name].avail_parameters]
        values = self.yosys.IdstringToConstDict()
        for parameter, setting in job["defines"].items():
            if parameter in known:
                value = self.yosys.Const.from_string(setting["bits"])
                value.flags = _SIGNED_FLAG * setting["signed"] | _STRING_FLAG * setting["is_string"]
                values[self.yosys.IdString(f"\\{parameter}")] = value
        top = self.design.module(abstract[name].derive(self.design, values))
        if top.get_blackbox_attribute(True):
            raise _refusal(top, f"{name} is empty, or marked as a black box")
        return name, top

    def parse(self, *command: str) -> None:
        flags = ["-defer", "-icells", "-nodpi", "-nodisplay", *self.preprocessor_flags()]
        for file in self.job["files"]:
            dialect = ["-sv"] * file["is_system_verilog"]
            self.call(*command, f"-I{file['folder']}", *flags, *dialect, file["copy"])

    def find_roots(self) -> list[str]:
        """The modules that none instantiates. A test bench, which has no ports, does not count."""
        outline = Path(self.job["output"]).with_suffix(".ast")
        dump = ["read_verilog", "-dump_ast1", "-no_dump_ptr"]
        Elaboration(self.job).parse("tee", "-q", "-a", str(outline), *dump)
        instances: defaultdict[str, set[str]] = defaultdict(set)
        with_ports: dict[str, None] = {}
        module = ""
        for found in _OUTLINE.finditer(outline.read_text(errors="replace")):
            if found["module"]:
                module = found["module"]
            elif found["instance"]:
                instances[module].add(found["instance"])
            elif module:
                with_ports[module] = None
        used = {child for parent in with_ports for child in instances[parent] - {parent}}
        return [name for name in with_ports if name not in used]

    def read_with_slang(self) -> tuple[str, Any]:
        job = self.job
        flags = [*_SLANG, *self.preprocessor_flags()]
        flags += [f"-G{name}={setting['text']}" for name, setting in job["defines"].items()]
        if job["top"]:
            flags.append(f"--top={job['top']}")
        if job["describe_ports"]:
            flags.append("--dump-ast")
        self.call("read_slang", *flags, *(file["link"] for file in job["files"]))
        roots = {str(x.name)[1:]: x for x in self.modules() if not x.get_blackbox_attribute()}
        name = self.choose_top(roots, lambda: [x for x in roots if len(roots[x].ports)])
        return name, roots[name]

    def preprocessor_flags(self) -> list[str]:
        macros = [f"-D{name}={setting['text']}" for name, setting in self.job["defines"].items()]
        return macros + [f"-I{file['folder']}" for file in self.job["files"]]

    def choose_top(self, modules: dict[str, Any], find_roots: Callable[[], list[str]]) -> str:
        if not modules:
            raise RefusalError("there is no module here", "")
        if wanted := self.job["top"]:
            if wanted in modules:
                return str(wanted)
            problem, candidates = f"there is no module named '{wanted}'", sorted(modules)
        else:
            marked = [name for name, x in modules.items() if x.get_bool_attribute("\\top")]
            candidates = list(modules) if len(modules) == 1 else marked or find_roots()
            if len(candidates) == 1:
                return candidates[0]
            if "main" in modules:
                return "main"
            problem, candidates = "several modules could be the top", candidates or sorted(modules)
        raise _refusal(
            modules[candidates[0]], f"{problem}; choose one with --entry: {', '.join(candidates)}"
        )

    def check_instances(self) -> None:
        """As `hierarchy -check` does, but with a line."""
        for module in self.modules():
            for cell in module.cells_.values():
                kind = str(cell.type)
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
        driven: defaultdict[str, int] = defaultdict(int)

        def drive(signal: Any) -> None:
            is_whole = signal.is_chunk()
            ones = (1 << (signal.size() if is_whole else 1)) - 1
            for chunk in [signal.as_chunk()] if is_whole else signal.to_sigbit_vector():
                if (wire := chunk.wire) is not None:
                    name, bits = str(wire.name), ones << chunk.offset
                    if wire.port_input or driven[name] & bits:
                        wire.set_bool_attribute("\\scytale_contested")
                    driven[name] |= bits

        for target, _ in module.connections():
            drive(target)
        for cell in module.cells_.values():
            for port, signal in cell.connections_.items():
                if cell.output(port):
                    drive(signal)


def _refusal(item: Any, message: str) -> RefusalError:
    return RefusalError(message, item.get_src_attribute())


def main() -> None:
    job = json.loads(Path(sys.argv[1]).read_text())
    # Yosys recurses along chains of cells and of expressions.
    threading.stack_size(256 << 20)
    try:
        with ThreadPoolExecutor(1) as thread:
            thread.submit(Elaboration(job).run).result()
    except RefusalError as refusal:
        Path(job["output"]).write_text(json.dumps(refusal.args))
        sys.exit(REFUSED)


if __name__ == "__main__":
    main()
