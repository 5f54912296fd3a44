"""Arrays, data frames and their files as rows of a model's features."""

import math
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from scytale.frontends.onnx.graph.affine import Reals
from scytale.frontends.onnx.graph.stages import Feature
from scytale.support.errors import InputError, abridge, count, reporting
from scytale.values import csv_table


def load(rows: Any, features: Sequence[Feature], *, by_name: bool) -> Any:
    """Reads a `.npy` file as an array, and any other as CSV. What is no path stays as it is."""
    if not isinstance(rows, str | os.PathLike):
        return rows
    if (path := Path(rows)).suffix.lower() != ".npy":
        wanted = {each.name: each.is_text for each in features} if by_name else len(features)
        return pd.DataFrame(csv_table.read_columns(path, wanted))
    with reporting(path):
        try:
            return np.load(path, allow_pickle=False)
        except (ValueError, EOFError) as error:
            raise InputError(abridge(str(error).strip(), 200)) from None


def names_of(rows: Any) -> list[str] | None:
    """The titles of a data frame's columns, if they are distinct strings."""
    titles = list(rows.columns) if isinstance(rows, pd.DataFrame) else []
    are_names = all(isinstance(title, str) and title for title in titles)
    return titles if titles and are_names and len(set(titles)) == len(titles) else None


def _list(names: Sequence[str]) -> str:
    return abridge(", ".join(map(repr, names)), 200)


def pick_columns(frame: Any, names: Sequence[str]) -> Any:
    """LightGBM's names have underscores for spaces."""
    titles = {title.replace(" ", "_"): title for title in frame} | {title: title for title in frame}
    if missing := [name for name in names if name not in titles]:
        raise InputError(
            f"the rows have no column {_list(missing)}; they have {_list(frame.columns)}"
        )
    return frame[[titles[name] for name in names]]


def _to_table(rows: Any, features: Sequence[Feature], *, by_name: bool) -> Any:
    """A matrix with a column for each feature, of objects if any is text."""
    if by_name and names_of(rows):
        rows = pick_columns(rows, [feature.name for feature in features])
    if isinstance(rows, pd.DataFrame):
        rows = rows.to_numpy(na_value=np.nan)
    has_text = any(feature.is_text for feature in features)
    try:
        table = np.asarray(
            rows.toarray() if hasattr(rows, "toarray") else rows, object if has_text else None
        )
    except ValueError:
        raise InputError("the rows must all have the same length") from None
    if table.ndim < 2 or math.prod(table.shape[1:]) != len(features):
        raise InputError(
            f"the model takes rows of {count(len(features), 'feature')}, but these have the shape "
            f"{table.shape}"
        )
    return table.reshape(len(table), len(features))


def _to_codes(column: Any, feature: Feature) -> list[int]:
    codes = {str(category): code for code, category in enumerate(feature.categories or ())}
    names = list(map(str, np.where(pd.isna(column), feature.missing, column)))
    if feature.unknown is not None:
        return [codes.get(name, codes[feature.unknown]) for name in names]
    if unknown := [name for name in names if name not in codes]:
        raise InputError(f"the feature {feature.name!r} has no category {_list(unknown[:1])}")
    return [codes[name] for name in names]


def to_numbers(rows: Any, features: Sequence[Feature], *, by_name: bool) -> Reals:
    """Text becomes its position among the feature's categories."""
    table = _to_table(load(rows, features, by_name=by_name), features, by_name=by_name)
    numbers = np.empty(table.shape)
    for position, feature in enumerate(features):
        column = table[:, position]
        if feature.is_text:
            column = _to_codes(column, feature)
        try:
            numbers[:, position] = column
        except (TypeError, ValueError) as error:
            raise InputError(f"the feature {feature.name!r} must be a number: {error}") from None
    return numbers
