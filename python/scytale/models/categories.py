"""The categories of features, as the libraries keep them."""

import itertools
import json
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd
from sklearn import preprocessing

from scytale.frontends.onnx.graph.stages import MISSING
from scytale.frontends.onnx.source import Text
from scytale.models.members import Member
from scytale.support.errors import CompileError

Categories = dict[int, list[Any]]
"""By column, the values that a library replaces with their positions."""


def are_text(values: Sequence[Any]) -> bool:
    """Anything but numbers goes by its name, as the intervals of `pandas.cut` do."""
    return not all(isinstance(each, int | float) for each in values)


def list_codes(values: Sequence[Any]) -> dict[float, int]:
    """The library's code for each value of a feature. Text is its position already."""
    numbers = range(len(values)) if are_text(values) else values
    return {float(number): code for code, number in enumerate(numbers)}


def describe_text(values: Sequence[Any], *, takes_missing: bool, takes_unknown: bool) -> Text:
    """Adds a category for what the library takes besides `values`, whose order it keeps."""
    taken = {str(each) for each in values if not pd.isna(each)}
    spares = itertools.chain([MISSING], ("other" + "_" * n for n in itertools.count()))
    free = (name for name in spares if name not in taken)
    missing = next(free)
    names = [missing if pd.isna(each) else str(each) for each in values]
    if names.count(missing) > 1:
        raise CompileError("an encoder has both None and NaN as categories; fit it with just one")
    unknown = next(free) if missing in names else missing
    if takes_missing or takes_unknown:
        names.append(unknown)
    return Text(names, missing, unknown if takes_unknown else None)


def list_encoders(step: Any) -> Iterator[Any]:
    if isinstance(step, preprocessing.OneHotEncoder | preprocessing.OrdinalEncoder):
        yield step
    for name in ("steps", "transformers_", "transformer_list"):
        for _, part, *_ in getattr(step, name, ()):
            yield from list_encoders(part)


def find_categories(member: Member, samples: Any) -> Categories:
    """Those that it took from a data frame, or that it found itself."""
    estimator = member.estimator
    if member.library == "xgboost":
        model = json.loads(member.booster.save_raw("json"))["learner"]["gradient_booster"]
        lists = model.get("gbtree", model)["model"].get("cats", {}).get("enc", ())
        return {n: _decode_categories(each) for n, each in enumerate(lists) if each["values"]}
    if member.library == "lightgbm":
        lists = member.booster.pandas_categorical or []
        columns = []
        if isinstance(samples, pd.DataFrame) and not member.steps:
            columns = np.flatnonzero(samples.dtypes == "category").tolist()
        if len(columns) != len(lists):
            # Those that it splits as categories, which by default are the same.
            columns = sorted(member.booster.params.get("categorical_column", ()))
        if lists and len(columns) != len(lists):
            raise CompileError(
                "LightGBM does not say which columns had categories; give some rows of the data "
                "frame that it was trained on"
            )
        return dict(zip(columns, lists, strict=False))
    if member.is_histogram_boosting and estimator.is_categorical_ is not None:
        lists = estimator._preprocessor.named_transformers_["encoder"].categories_
        columns = np.flatnonzero(estimator.is_categorical_).tolist()
        return {n: each[~pd.isna(each)].tolist() for n, each in zip(columns, lists, strict=True)}
    return {}


def _decode_categories(stored: dict[str, Any]) -> list[Any]:
    """Text is stored as signed bytes, with the offset of each string."""
    if "offsets" not in stored:
        return list(stored["values"])
    data, offsets = bytes(each % 256 for each in stored["values"]), stored["offsets"]
    return [data[start:end].decode() for start, end in itertools.pairwise(offsets)]
