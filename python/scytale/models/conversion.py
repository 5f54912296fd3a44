"""Fitted estimators as ONNX, by their libraries' own converters."""

import copy
import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
import onnx
import pandas as pd

from scytale.frontends.onnx import rows
from scytale.frontends.onnx.graph.affine import Reals
from scytale.frontends.onnx.graph.conditions import Prefix
from scytale.frontends.onnx.graph.stages import Feature
from scytale.frontends.onnx.source import Library
from scytale.models import splits
from scytale.support.errors import CompileError, InputError, abridge

_OPSETS = {"": 18, "ai.onnx.ml": 3}


def final_step(fitted: Any) -> Any:
    """The estimator that predicts, inside any pipelines and searches."""
    while hasattr(fitted, "steps") or hasattr(fitted, "best_estimator_"):
        fitted = fitted.steps[-1][1] if hasattr(fitted, "steps") else fitted.best_estimator_
    return fitted


def _library_of(estimator: Any) -> str:
    return type(estimator).__module__.partition(".")[0]


def convert(fitted: Any, samples: Any) -> tuple[onnx.ModelProto, Library]:
    fitted = getattr(fitted, "best_estimator_", fitted)
    known = getattr(fitted, "feature_names_in_", None)
    # Without names of their own, LightGBM's models make some up.
    names = (
        rows.names_of(samples)
        if known is None or _library_of(fitted) == "lightgbm"
        else list(known)
    )
    if names and rows.names_of(samples):
        samples = rows.pick_columns(samples, names)
    count = _count_features(fitted)
    _check_options(final_step(fitted))
    is_frame = isinstance(samples, pd.DataFrame) and hasattr(fitted, "steps") and names is not None
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            model = _run_converter(fitted, samples if is_frame else None, count)
    # The converters raise many kinds, and mostly RuntimeError.
    except Exception as error:
        cause = abridge(" ".join(str(error).split()), 300)
        raise CompileError(
            f"{type(fitted).__name__} cannot be converted to ONNX: {cause}"
        ) from error

    thresholds = splits.list_double_thresholds(final_step(fitted))
    if thresholds:
        splits.restore_thresholds(model, thresholds)
    splits.restore_missing_sides(model, final_step(fitted))
    before = fitted[:-1] if len(getattr(fitted, "steps", ())) > 1 else None
    dtype = np.float32 if _are_singles(samples) else np.float64

    def prefix(features: Sequence[Feature]) -> Prefix:
        return lambda numbers: _transform(before, features, numbers, dtype, names, bool(thresholds))

    has_doubles = dtype == np.float64 and bool(thresholds or before is not None)
    is_plain = before is None and not thresholds
    return model, Library(names, has_doubles, None if is_plain else prefix)


def _check_options(final: Any) -> None:
    """Refuses those that the converters drop, which no sample row need show."""
    lost = None
    if _library_of(final) == "xgboost":
        booster = final.get_booster() if hasattr(final, "get_booster") else final
        if "c" in (booster.feature_types or ()):
            lost = "categorical features; encode them with a OneHotEncoder"
    elif _library_of(final) == "lightgbm":
        booster = getattr(final, "booster_", final)
        dump = booster.dump_model(num_iteration=1)
        if "sqrt" in dump.get("objective", "").split():
            lost = "`reg_sqrt`"
        elif booster.params.get("linear_tree"):
            lost = "`linear_tree`"
        elif any(list(each) != list(range(len(each))) for each in booster.pandas_categorical or ()):
            lost = "a data frame's categories; train on their codes, `column.cat.codes`"
    if lost:
        raise CompileError(f"the converter of {type(final).__name__} cannot follow {lost}")


def predict_natively(fitted: Any, samples: Any, *, as_class: bool) -> Any:
    """What the library predicts. A bare booster gives probabilities, even for a class."""
    if hasattr(fitted, "get_params"):
        return fitted.predict(samples)
    found = np.asarray(getattr(fitted, "inplace_predict", fitted.predict)(samples))
    if not as_class:
        return found
    return found.argmax(axis=1) if found.ndim > 1 else np.rint(found).astype(np.int64)


def _are_singles(samples: Any) -> bool:
    kinds = (
        list(samples.dtypes)
        if isinstance(samples, pd.DataFrame)
        else [getattr(samples, "dtype", None)]
    )
    return all(kind == np.float32 for kind in kinds)


def _count_features(fitted: Any) -> int:
    for name in ("n_features_in_", "num_features", "num_feature"):
        if (count := getattr(fitted, name, None)) is not None:
            return int(count() if callable(count) else count)
    if not hasattr(fitted, "predict"):
        raise InputError(f"{type(fitted).__name__} is not a model: it has no method `predict`")
    raise InputError(f"this {type(fitted).__name__} has not been fitted")


def _run_converter(fitted: Any, frame: Any, count: int) -> onnx.ModelProto:
    import skl2onnx
    from skl2onnx.common import data_types

    final = final_step(fitted)
    if _library_of(final) == "xgboost":
        # The converter reads splits by their default names alone.
        fitted = copy.deepcopy(fitted)
        final = final_step(fitted)
        (final.get_booster() if hasattr(final, "get_booster") else final).feature_names = None
    if _library_of(final) in ("xgboost", "lightgbm"):
        if fitted is final:
            return _convert_booster(fitted, count)
        _register_booster(final)

    types = [("x", data_types.FloatTensorType([None, count]))]
    if frame is not None and _has_column_transformer(fitted):

        def type_of(column: Any) -> Any:
            is_number = pd.api.types.is_numeric_dtype(column)
            return (data_types.FloatTensorType if is_number else data_types.StringTensorType)(
                [None, 1]
            )

        types = [(name, type_of(frame[name])) for name in frame.columns]
    model: onnx.ModelProto = skl2onnx.convert_sklearn(
        fitted, initial_types=types, target_opset=_OPSETS
    )
    return model


def _has_column_transformer(pipeline: Any) -> bool:
    first = pipeline.steps[0][1]
    return (
        _has_column_transformer(first)
        if hasattr(first, "steps")
        else hasattr(first, "transformers_")
    )


def _convert_booster(fitted: Any, count: int) -> onnx.ModelProto:
    import onnxmltools
    from onnxmltools.convert.common.data_types import FloatTensorType

    is_xgboost = _library_of(fitted) == "xgboost"
    converter = onnxmltools.convert_xgboost if is_xgboost else onnxmltools.convert_lightgbm
    model: onnx.ModelProto = converter(
        fitted, initial_types=[("x", FloatTensorType([None, count]))]
    )
    return model


def _register_booster(final: Any) -> None:
    """Lets scikit-learn's converter take it as the last step of a pipeline."""
    import skl2onnx
    from skl2onnx.common import shape_calculator

    if _library_of(final) == "xgboost":
        from onnxmltools.convert.xgboost.operator_converters.XGBoost import convert_xgboost as run
    else:
        from onnxmltools.convert.lightgbm.operator_converters.LightGbm import (
            convert_lightgbm as run,
        )
    shapes, options = shape_calculator.calculate_linear_regressor_output_shapes, {"split": None}
    if hasattr(final, "classes_"):
        shapes = shape_calculator.calculate_linear_classifier_output_shapes
        options = {"nocl": [True, False], "zipmap": [True, False, "columns"]}  # type: ignore[dict-item]
    skl2onnx.update_registered_converter(
        type(final), type(final).__name__, shapes, run, options=options
    )


def _transform(
    steps: Any,
    features: Sequence[Feature],
    numbers: Reals,
    dtype: type[Any],
    names: list[str] | None,
    keeps_doubles: bool,
) -> Reals:
    """The columns that a pipeline gives its trees, as those read them."""
    columns: Any = numbers.astype(dtype)
    if steps is not None:
        if names:
            columns = pd.DataFrame(columns, columns=names)
        for position, feature in enumerate(features):
            if feature.is_text:
                categories = np.array(feature.categories or [""], object)
                columns[feature.name] = categories[numbers[:, position].astype(np.int64)]
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            columns = steps.transform(columns)
        columns = columns.toarray() if hasattr(columns, "toarray") else columns
    return np.asarray(columns, np.float64 if keeps_doubles else np.float32).astype(np.float64)
