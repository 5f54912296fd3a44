"""Reads a model and its sample rows. Neither file can run code, or name a file elsewhere."""

import csv
import io
import re
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import pandas as pd
from google.protobuf.message import DecodeError
from onnx import external_data_helper

from scytale.support import files
from scytale.support.errors import CompileError, InputError, abridge, count, reporting

MOST_BYTES = 256 << 20
"""Of a model with its weights. One that is a tenth of this would take hours for a prediction."""

_DECIMAL_COMMA = re.compile(r"[+-]?[0-9]*,[0-9]+(?:[eE][+-]?[0-9]+)?\s*")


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


def read_rows(path: Path) -> Any:
    """An array from a `.npy` file, or else a data frame from a CSV file with a header."""
    try:
        if path.suffix.lower() == ".npy":
            with reporting(path):
                return np.load(path, allow_pickle=False)
        return _read_table(files.read_text(path))
    except (ValueError, EOFError, csv.Error) as error:
        raise InputError(f"{path}: {abridge(str(error).strip(), 200)}") from None


def _read_table(text: str) -> Any:
    header = text.lstrip().partition("\n")[0]
    delimiter = max(",;\t|", key=lambda each: len(next(csv.reader([header], delimiter=each), [])))
    # pandas would cut a long row, fill a short one, and take a row of numbers for the header.
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    records = ((reader.line_num, cells) for cells in reader if any(map(str.strip, cells)))
    _, titles = next(records, (0, []))
    are_positions = titles == [str(position) for position in range(len(titles))]
    if not are_positions and pd.to_numeric(pd.Series(titles), errors="coerce").notna().all():
        raise ValueError("the first row has only numbers; add a header that names the columns")
    has_commas = False
    for line, cells in records:
        if len(cells) < len(titles) or any(map(str.strip, cells[len(titles) :])):
            raise ValueError(
                f"line {line} has {count(len(cells), 'cell')}, but the header has {len(titles)}"
            )
        has_commas |= delimiter == ";" and any(map(_DECIMAL_COMMA.fullmatch, cells))
    frame = pd.read_csv(
        io.StringIO(text),
        sep=delimiter,
        decimal="," if has_commas else ".",
        index_col=False,
        skipinitialspace=True,
    )
    return frame.dropna(how="all").rename(columns=str.strip)
