"""Fitted estimators as ONNX, by their libraries' own converters."""

import warnings
from collections.abc import Sequence
from typing import Any

import onnx
import onnxmltools
import pandas as pd
import skl2onnx
from onnxmltools.convert.common.data_types import FloatTensorType
from skl2onnx.common import _registration, data_types, shape_calculator
from sklearn import svm

from scytale.models import repairs
from scytale.models.members import Member, list_members
from scytale.support.errors import CompileError, abridge

_OPSETS = {"": 18, "ai.onnx.ml": 3}


def convert(fitted: Any, frame: Any, count: int) -> tuple[onnx.ModelProto, dict[str, Member]]:
    """Also gives the member behind each node of trees, by the node's name.

    It has `count` features. A data frame of them tells which are text.
    """
    members, copied = list(list_members(fitted)), repairs.make_copy(fitted)
    for member in members:
        repairs.check_options(member)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            estimators = [repairs.prepare(member) for member in list_members(copied)]
            if members[0].estimator is fitted and members[0].library != "sklearn":
                model = _convert_booster(estimators[0], members[0].library, count)
                positions = dict.fromkeys(_name_trees(model.graph.node), 0)
            else:
                model, positions = _convert_whole(copied, _list_inputs(fitted, frame, count))
    # The converters raise many kinds, and mostly RuntimeError.
    except Exception as error:
        cause = abridge(" ".join(str(error).split()), 300)
        raise CompileError(
            f"{type(fitted).__name__} cannot be converted to ONNX: {cause}"
        ) from error
    by_node = {name: members[position] for name, position in positions.items()}
    repairs.restore(model, by_node)
    return model, by_node


def _name_trees(nodes: Sequence[onnx.NodeProto]) -> list[str]:
    return [node.name for node in nodes if node.op_type.startswith("TreeEnsemble")]


def _convert_booster(booster: Any, library: str, count: int) -> onnx.ModelProto:
    run = onnxmltools.convert_xgboost if library == "xgboost" else onnxmltools.convert_lightgbm
    model: onnx.ModelProto = run(booster, initial_types=[("x", FloatTensorType([None, count]))])
    return model


def _convert_whole(fitted: Any, inputs: Any) -> tuple[onnx.ModelProto, dict[str, int]]:
    """Also gives the position among the members of each node of trees."""
    members, positions = list(list_members(fitted)), dict[str, int]()
    estimators = [member.estimator for member in members]
    for member in members:
        if member.library != "sklearn":
            _register_booster(member)

    def convert_trees(scope: Any, operator: Any, container: Any) -> None:
        start = len(container.nodes)
        _registration.get_converter(operator.type)(scope, operator, container)
        for position, estimator in enumerate(estimators):
            if estimator is operator.raw_operator:
                positions.update(dict.fromkeys(_name_trees(container.nodes[start:]), position))

    watched = {type(member.estimator): convert_trees for member in members if member.has_trees}
    model = skl2onnx.convert_sklearn(
        fitted,
        initial_types=inputs,
        target_opset=_OPSETS,
        custom_conversion_functions=watched,
        # A pipeline would otherwise hand it an option that it refuses.
        options={svm.LinearSVC: {}},
    )
    return model, positions


def _list_inputs(fitted: Any, frame: Any, count: int) -> list[tuple[str, Any]]:
    """One matrix, unless a pipeline takes columns by name, or takes text."""
    first = fitted
    while hasattr(first, "steps"):
        first = first[0]
    if frame is not None and first is not fitted:
        kinds = (getattr(each, "categories", each) for each in frame.dtypes)
        are_numbers = list(map(pd.api.types.is_numeric_dtype, kinds))
        if hasattr(first, "transformers_") or not all(are_numbers):
            types = {True: data_types.FloatTensorType, False: data_types.StringTensorType}
            return [(x, types[y]([None, 1])) for x, y in zip(frame, are_numbers, strict=True)]
    return [("x", data_types.FloatTensorType([None, count]))]


def _register_booster(member: Member) -> None:
    """Lets scikit-learn's converter take it, in a pipeline or an ensemble."""
    if member.library == "xgboost":
        from onnxmltools.convert.xgboost.operator_converters.XGBoost import convert_xgboost as run
    else:
        from onnxmltools.convert.lightgbm.operator_converters.LightGbm import (
            convert_lightgbm as run,
        )
    shapes = shape_calculator.calculate_linear_regressor_output_shapes
    options: dict[str, Any] = {"split": None}
    if hasattr(member.estimator, "classes_"):
        shapes = shape_calculator.calculate_linear_classifier_output_shapes
        options = {"nocl": [True, False], "zipmap": [True, False, "columns"]}
    kind = type(member.estimator)
    skl2onnx.update_registered_converter(kind, kind.__name__, shapes, run, options=options)
