"""Reads an ONNX graph as stages on real numbers."""
