"""Reads a model. Its file cannot run code, or name a file elsewhere."""

from pathlib import Path

import onnx
from google.protobuf.message import DecodeError
from onnx import external_data_helper

from scytale.support.errors import CompileError, abridge, reporting

MOST_BYTES = 256 << 20
"""Of a model with its weights. One that is a tenth of this would take hours for a prediction."""


def _check_size(path: Path, size: int) -> None:
    if size > MOST_BYTES:
        raise CompileError(f"{path}: the model has {size:,} bytes, and the limit is {MOST_BYTES:,}")


def read_model(path: Path) -> onnx.ModelProto:
    with reporting(path):
        size = path.stat().st_size
    _check_size(path, size)
    with reporting(path):
        data = path.read_bytes()
    try:
        model = onnx.load_model_from_string(data)
    except DecodeError:
        raise CompileError(f"{path}: not an ONNX model, or a damaged one") from None
    if not model.graph.node:
        raise CompileError(f"{path}: not an ONNX model, or a damaged one: it has no nodes")

    folder = path.resolve().parent
    for tensor in model.graph.initializer:
        if not external_data_helper.uses_external_data(tensor):
            continue
        try:
            info = external_data_helper.ExternalDataInfo(tensor)
            location = (folder / info.location).resolve()
            if not location.is_relative_to(folder) or not location.is_file():
                raise CompileError(
                    f"{path}: its weights are in {abridge(info.location)!r}, which is no file in "
                    "the model's own folder"
                )
            size += info.length or location.stat().st_size
            _check_size(path, size)
            external_data_helper.load_external_data_for_tensor(tensor, str(folder))
        except (OSError, ValueError, onnx.checker.ValidationError) as error:
            raise CompileError(f"{path}: its weights cannot be read: {error}") from None
        tensor.data_location = onnx.TensorProto.DEFAULT
    return model


def check_self_contained(model: onnx.ModelProto, label: str) -> None:
    """ONNX would open any such file that is left, from the current folder."""

    def visit(graph: onnx.GraphProto) -> None:
        attributes = [attribute for node in graph.node for attribute in node.attribute]
        held = [tensor for each in attributes for tensor in (each.t, *each.tensors)]
        held += [each.sparse_tensor.values for each in attributes]
        held += [each.sparse_tensor.indices for each in attributes]
        if any(map(external_data_helper.uses_external_data, [*graph.initializer, *held])):
            raise CompileError(f"{label}: the model refers to a file that was not loaded with it")
        for attribute in attributes:
            if attribute.HasField("g"):
                visit(attribute.g)

    visit(model.graph)
