# The root package. See docs/internals/development.md for the layout.

exports_files(["python/scytale/toolchain/run_yosys.py"])
