"""Hatchling's build hook for both wheels: builds what each needs, and adds its files."""

import sys
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

# Hatchling loads this file by its path.
sys.path.insert(0, str(Path(__file__).parents[1]))

from devtools import toolchain, wheels
from devtools.process import DevError

_TAG = "cp310-abi3-manylinux_2_28_x86_64"


class Hook(BuildHookInterface[Any]):
    def dependencies(self) -> list[str]:
        return [] if toolchain.is_installed() else [toolchain.RATTLER]

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":
            sys.exit("scytale has no editable install; in a checkout, use `./dev exec python`")
        try:
            toolchain.set_up()
            is_full = self.metadata.name == "scytale"
            files = wheels.full_files() if is_full else wheels.client_files()
        except DevError as error:
            sys.exit(f"scytale: {error}")
        build_data.update(pure_python=False, tag=_TAG)
        build_data["force_include"] |= {str(file): f"scytale/{to}" for file, to in files.items()}
