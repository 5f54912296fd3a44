"""An integer model as one MLIR function."""

import math
from dataclasses import replace
from pathlib import Path

from scytale.frontends import mlir_ports
from scytale.frontends.mlir_writer import Writer, shaped, tensor_of
from scytale.frontends.onnx.integer.emitter import WORD, Emitter, Tensor
from scytale.frontends.onnx.integer.features import fit_integer
from scytale.frontends.onnx.integer.layers import Tensors
from scytale.frontends.onnx.integer.network import Network
from scytale.frontends.position import Position
from scytale.frontends.source import Source
from scytale.values.encodings import Enumeration, Float, Quantized
from scytale.values.signature import Port

FUNCTION = "predict"


def describe_result(
    network: Network,
    name: str,
    shape: tuple[int, ...],
    classes: tuple[str, ...] | None,
    *,
    is_integer: bool,
) -> Port:
    layer = network.output.layer
    least, most = (0, len(classes) - 1) if classes else (layer.least.min(), layer.most.max())
    port = replace(fit_integer(int(least), int(most)), name=name, shape=shape)
    if classes:
        return replace(port, encoding=Enumeration("Class", classes))
    if is_integer:
        return port
    return replace(port, encoding=Quantized(float(network.output.scale[0]), 0.0))


def _element_of(port: Port, *, as_declared: bool = False) -> str:
    if isinstance(port.encoding, Float):
        return f"f{port.width}"
    return f"{port.signedness[0] * as_declared}i{port.width}"


def _type_of(port: Port, *, as_declared: bool = False) -> str:
    return shaped(_element_of(port, as_declared=as_declared), port.shape)


def _axes(shape: tuple[int, ...]) -> str:
    return f"[{list(range(len(shape)))}]"


def _take_in(writer: Writer, port: Port) -> tuple[str, Tensor]:
    """An argument's declaration, and its value: signless, and flat."""
    name, declared = writer.fresh(), _type_of(port, as_declared=True)
    attributes = ", ".join([*mlir_ports.attributes(port), "secret.secret"])
    declaration = f"{name}: {declared} {{{attributes}}} {writer.here()}"
    if declared != _type_of(port):
        name = writer.emit(
            f"builtin.unrealized_conversion_cast {name} : {declared} to {_type_of(port)}"
        )
    shape = (math.prod(port.shape),) if port.shape else ()
    value = Tensor(name, shape, _element_of(port), port.signedness == "signed")
    if len(port.shape) > 1:
        flatten = (
            f"tensor.collapse_shape {name} {_axes(port.shape)} : {_type_of(port)} into {value.type}"
        )
        value = value._replace(name=writer.emit(flatten))
    return declaration, value


def _give_out(emitter: Emitter, vector: Tensor, port: Port) -> None:
    writer = emitter.writer
    name = vector.name if port.shape else emitter.read(vector, 0)
    wide = shaped(WORD, port.shape)
    if len(port.shape) > 1:
        sizes = f"output_shape {list(port.shape)} : {tensor_of(WORD, vector.shape)} into {wide}"
        name = writer.emit(f"tensor.expand_shape {name} {_axes(port.shape)} {sizes}")
    if port.width < 64:
        name = writer.emit(f"arith.trunci {name} : {wide} to {_type_of(port)}")
    declared = _type_of(port, as_declared=True)
    name = writer.emit(
        f"builtin.unrealized_conversion_cast {name} : {_type_of(port)} to {declared}"
    )
    writer.terminate("return", [name], [declared])


def write(network: Network, result: Port, path: Path) -> Source:
    writer = Writer(Position(path, 1))
    emitter = Emitter(writer)
    ports = network.encoded.ports
    declarations, values = zip(*(_take_in(writer, port) for port in ports), strict=True)
    tensors = Tensors(emitter, list(values) if ports[0].path else values[0])
    _give_out(emitter, tensors[network.output.layer], result)
    attributes = ", ".join([*mlir_ports.attributes(result), "secret.secret"])
    text = writer.finish(
        FUNCTION, declarations, [f"{_type_of(result, as_declared=True)} {{{attributes}}}"]
    )
    return Source(path, text, {writer.files[path]: (path, "")})
