"""Trained models: an ONNX graph, as stages on reals, then as layers on integers, then MLIR."""

from scytale.support.parts import require_extra

require_extra("models", "compiling a model", "onnx", "pandas", "scipy")
