"""What the converters get wrong, apart from splits.

`prepare` gives a converter an estimator in a form that it follows, and `restore` mends its graph.
"""

import copy
import json
from collections.abc import Mapping
from typing import Any

import numpy as np
import onnx
from onnx import helper
from scipy import special
from sklearn import ensemble, linear_model, tree

from scytale.models.categories import list_encoders
from scytale.models.members import Member
from scytale.support.errors import CompileError


def check_options(member: Member) -> None:
    """Names what a converter drops, where the check of its results could only say that it did."""
    if member.library == "lightgbm":
        if "sqrt" in member.booster.dump_model(num_iteration=1).get("objective", "").split():
            raise CompileError("LightGBM's converter cannot follow `reg_sqrt`")
        if member.booster.params.get("linear_tree"):
            raise CompileError("LightGBM's converter cannot follow `linear_tree`")
    elif member.library == "xgboost" and "multi_output_tree" in member.booster.save_config():
        raise CompileError("XGBoost's converter cannot follow `multi_output_tree`")


def make_copy(fitted: Any) -> Any:
    """For `prepare` to change."""
    parts: dict[int, Any] = {}
    copied = copy.deepcopy(fitted, parts)
    for part in parts.values():
        if isinstance(part, ensemble.VotingClassifier):
            # The converter refuses the default, which changes no prediction.
            part.flatten_transform = False
    return copied


def prepare(member: Member) -> Any:
    """Changes the estimator and returns it. A bare booster of XGBoost gets a new one."""
    estimator = member.estimator
    for encoder in (each for step in member.steps for each in list_encoders(step)):
        # NaN can be no weight, and trees run the encoder themselves.
        if member.has_trees and getattr(encoder, "unknown_value", None) is not None:
            encoder.unknown_value = -1
    if member.library == "xgboost":
        return _prepare_xgboost(member)
    if member.library == "lightgbm":
        # It would take a random forest to have 100 trees.
        estimator.boosting_type = "gbdt"
        # Its classes must be signed integers, floats or text.
        if hasattr(estimator, "classes_") and estimator.classes_.dtype.kind in "bu":
            estimator._classes = estimator.classes_.astype(np.int64)
    elif member.has_trees and isinstance(getattr(estimator, "classes_", None), list):
        # With several outputs, it would read a table for each tree. A regressor's leaves are the
        # shares of each class of each output.
        is_forest = hasattr(estimator, "estimators_")
        estimator.n_outputs_ *= max(estimator.n_classes_)
        estimator.__class__ = (
            ensemble.RandomForestRegressor if is_forest else tree.DecisionTreeRegressor
        )
        del estimator.classes_
    elif isinstance(estimator, linear_model.SGDClassifier):
        # It would spell out the probabilities, and find the class from those.
        if estimator.loss == "log_loss":
            estimator.__class__ = linear_model.LogisticRegression
            estimator.multi_class, estimator.solver = "ovr", "liblinear"
        estimator.loss = "hinge"
    return estimator


def _prepare_xgboost(member: Member) -> Any:
    import xgboost

    estimator, booster = member.estimator, member.slice_xgboost()
    learner = json.loads(booster.save_config())["learner"]
    if isinstance(estimator, xgboost.Booster):
        is_classifier = learner["objective"]["name"].startswith(("binary", "multi"))
        estimator = xgboost.XGBClassifier() if is_classifier else xgboost.XGBRegressor()
    estimator.load_model(booster.save_raw())
    if int(learner["learner_model_param"]["num_target"]) > 1:
        estimator.__class__ = xgboost.XGBRegressor
    # It counts the classes by the trees of a round, and refuses any other missing value.
    estimator.n_estimators, estimator.missing = len(booster.get_dump()), np.nan
    return estimator


def restore(model: onnx.ModelProto, members: Mapping[str, Member]) -> None:
    """`members` are those with trees, by their nodes' names."""
    graph = model.graph
    for node in graph.node:
        if node.output[0].startswith("zero_filtered_normaliser"):
            # AdaBoost's guard against a sum of exponentials that is zero.
            node.op_type, node.input[:] = "Identity", node.input[:1]
    for node in [node for node in graph.node if node.name in members]:
        member = members[node.name]
        leaves = {x.name.removeprefix("class_").removeprefix("target_"): x for x in node.attribute}
        is_regressor = node.op_type == "TreeEnsembleRegressor"
        if member.library == "xgboost":
            _restore_xgboost(leaves, member, is_regressor)
        elif member.library == "lightgbm":
            _restore_lightgbm(leaves, member)
        elif member.is_histogram_boosting and member.estimator.loss in ("poisson", "gamma"):
            result, node.output[0] = node.output[0], f"{node.output[0]}.logarithm"
            link = helper.make_node("Exp", node.output, [result])
            graph.node.insert(list(graph.node).index(node) + 1, link)
        if is_regressor and len(members) == 1 and hasattr(member.estimator, "classes_"):
            _add_classes(graph, member.estimator.classes_)


def _restore_xgboost(leaves: Mapping[str, Any], member: Member, is_regressor: bool) -> None:
    """It guesses the output of each tree, and leaves out its weight and some link functions."""
    learner = json.loads(member.slice_xgboost().save_raw("json"))["learner"]
    booster = learner["gradient_booster"]
    model = booster.get("gbtree", booster)["model"]
    trees = np.array(leaves["treeids"].ints)
    leaves["ids"].ints[:] = np.array(model["tree_info"])[trees]
    if weights := booster.get("weight_drop") or model.get("weight_drop"):
        leaves["weights"].floats[:] = np.array(weights)[trees] * leaves["weights"].floats
    objective = learner["objective"]["name"]
    if objective == "multi:softmax":
        leaves["post_transform"].s = b"SOFTMAX"
    elif objective.endswith(":logistic") and is_regressor:
        leaves["post_transform"].s = b"LOGISTIC"
        leaves["base_values"].floats[:] = special.logit(leaves["base_values"].floats)


def _restore_lightgbm(leaves: Mapping[str, Any], member: Member) -> None:
    """It leaves out the average of a random forest, and the slope of a sigmoid."""
    dump = member.booster.dump_model(num_iteration=1)
    name, *settings = dump.get("objective", "custom").split()
    factor = float(dict(each.partition(":")[::2] for each in settings).get("sigmoid", 1))
    if dump["average_output"]:
        factor *= dump["num_tree_per_iteration"] / len(set(leaves["treeids"].ints))
    leaves["weights"].floats[:] = np.array(leaves["weights"].floats) * factor
    if name == "multiclassova":
        leaves["post_transform"].s = b"LOGISTIC"


def _add_classes(graph: onnx.GraphProto, classes: Any) -> None:
    """To a classifier with several outputs that was converted as a regressor.

    scikit-learn has a list of classes for each output, and XGBoost one probability.
    """
    shares, kind = graph.output[0].name, onnx.TensorProto.INT64
    if isinstance(classes, list):
        width = max(map(len, classes))
        table = np.concatenate([np.pad(each, (0, width - len(each)), "edge") for each in classes])
        table = table.astype(str).astype(object) if table.dtype.kind in "OU" else table.astype(int)
        constants = {
            "all.shape": np.array([-1, len(classes), width]),
            "all.starts": np.arange(len(classes)) * width,
            "all.classes": table,
        }
        graph.initializer.extend(onnx.numpy_helper.from_array(y, x) for x, y in constants.items())
        graph.output[0].name, kind = "all.shares", graph.initializer[-1].data_type
        nodes = [
            helper.make_node("Reshape", [shares, "all.shape"], ["all.shares"]),
            helper.make_node("ArgMax", ["all.shares"], ["all.best"], axis=2, keepdims=0),
            helper.make_node("Add", ["all.best", "all.starts"], ["all.places"]),
            helper.make_node("Gather", ["all.classes", "all.places"], ["all.labels"]),
        ]
    else:
        nodes = [helper.make_node("Binarizer", [shares], ["all.labels"], threshold=0.5)]
    graph.node.extend(nodes)
    graph.output.append(helper.make_tensor_value_info("all.labels", kind, None))
