"""Trained models in one call."""

from scytale.support.parts import require_extra

require_extra("models", "compiling a model", "onnx", "onnxmltools", "pandas", "skl2onnx")
