"""A fitted estimator, with what its library knows better than its ONNX form."""

import functools
import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from scytale.frontends.onnx import rows
from scytale.frontends.onnx.graph.affine import Reals
from scytale.frontends.onnx.graph.stages import Feature
from scytale.frontends.onnx.source import Ensemble, Library, Text
from scytale.models import conversion, splits
from scytale.models.categories import (
    are_text,
    describe_text,
    find_categories,
    list_codes,
    list_encoders,
)
from scytale.models.members import Member, list_members
from scytale.support.errors import InputError


class Estimator:
    def __init__(self, fitted: Any, samples: Any) -> None:
        self.fitted = fitted = getattr(fitted, "best_estimator_", fitted)
        count = _count_features(fitted)
        members = list(list_members(fitted))
        self._names = _find_names(fitted, members[0], samples)
        frame = None
        if self._names and rows.names_of(samples):
            samples = frame = rows.pick_columns(samples, self._names)
        self.graph, by_node = conversion.convert(fitted, frame, count)

        self._is_sparse = sparse.issparse(samples)
        self._members = {
            node: (member, find_categories(member, samples)) for node, member in by_node.items()
        }
        self._categories = {
            column: values
            for member, categories in self._members.values()
            for column, values in categories.items()
            if not member.steps
        }
        # A scaler computes in the type that it is given, so the samples tell which that is.
        self._dtype: type[Any] = np.float64
        is_scaled = any(hasattr(step, "transform") for each in members for step in each.steps)
        if is_scaled and _are_singles(samples):
            self._dtype = np.float32
        has_doubles = is_scaled or any(each.compares_doubles for each in members)
        # Whole numbers as categories may need more bits than the trees compare.
        codes = [code for values in self._categories.values() for code in list_codes(values)]
        has_doubles |= not np.array_equal(np.array(codes, np.float32), codes)
        self._encoded: dict[int, list[Any]] = {}
        texts = self._find_texts(members)
        self.library = Library(
            self._names, texts, has_doubles and self._dtype == np.float64, self._list_ensembles
        )

    def _find_texts(self, members: Sequence[Member]) -> dict[int, Text]:
        """Also notes the values that the encoders have for them."""
        # XGBoost refuses a category that it has not seen, and the others take it for missing.
        is_lenient = all(member.library != "xgboost" for member in members)
        texts = {
            column: describe_text(values, takes_missing=True, takes_unknown=is_lenient)
            for column, values in self._categories.items()
            if are_text(values)
        }
        encoders = [x for member in members for step in member.steps for x in list_encoders(step)]
        for column, title in enumerate(self._names or ()):
            readers = [
                (encoder, encoder.categories_[position].tolist())
                for encoder in encoders
                for position in np.flatnonzero(getattr(encoder, "feature_names_in_", "") == title)
            ]
            if readers and are_text(values := readers[0][1]):
                takes_unknown = all(encoder.handle_unknown != "error" for encoder, _ in readers)
                self._encoded[column] = values
                texts[column] = describe_text(
                    values, takes_missing=False, takes_unknown=takes_unknown
                )
        return texts

    def predict(self, features: Sequence[Feature], numbers: Reals, *, as_class: bool) -> Any:
        """The library's classes, or else its scores or values. None if it has no probabilities."""
        fitted, given = self.fitted, self._to_rows(features, numbers)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            if not hasattr(fitted, "get_params"):
                return _predict_by_booster(fitted, given, as_class=as_class)
            if as_class or not hasattr(fitted, "classes_"):
                return fitted.predict(given)
            return fitted.predict_proba(given) if hasattr(fitted, "predict_proba") else None

    def _to_rows(self, features: Sequence[Feature], numbers: Reals) -> Any:
        """As the library takes them."""
        table: Any = numbers.astype(self._dtype)
        if self._is_sparse:
            return sparse.csr_matrix(table)
        if not (self._names or self._categories or any(each.is_text for each in features)):
            return table
        table = pd.DataFrame(table, columns=self._names)
        for position, (title, feature) in enumerate(zip(table.columns, features, strict=True)):
            column = numbers[:, position]
            if values := self._categories.get(position):
                codes = list_codes(values)
                table[title] = pd.Categorical.from_codes([codes.get(x, -1) for x in column], values)
            elif feature.is_text:
                known = self._encoded.get(position, feature.categories or ())
                texts = np.array([*known, feature.unknown], object)
                table[title] = pd.Series(texts[column.astype(np.int64)], dtype=object)
        return table

    def _list_ensembles(self, features: Sequence[Feature]) -> dict[str, Ensemble]:
        def transform(member: Member, numbers: Reals) -> Any:
            columns = (
                self._to_rows(features, numbers) if member.steps or self._is_sparse else numbers
            )
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                for step in member.steps:
                    is_selection = isinstance(step, np.ndarray)
                    columns = (
                        _to_array(columns)[:, step] if is_selection else step.transform(columns)
                    )
            return columns

        def prefix(member: Member, categorical: list[int], numbers: Reals) -> Reals:
            columns = transform(member, numbers)
            exact = _to_array(columns).astype(np.float64)
            if member.compares_doubles:
                return exact
            rounded = exact.astype(np.float32).astype(np.float64)
            rounded[:, categorical] = exact[:, categorical]
            # To XGBoost, a value that only rounds to zero is not left out of a sparse matrix.
            keeps_tiny = member.library == "xgboost" and sparse.issparse(columns)
            return np.where(keeps_tiny & (rounded == 0), exact, rounded)

        typical = np.array([[(feature.codes or [0])[0] for feature in features]], np.float64)
        ensembles = {}
        for node, (member, categories) in self._members.items():
            is_sparse = sparse.issparse(transform(member, typical))
            own = splits.list_splits(member, categories, is_sparse=is_sparse)
            ensembles[node] = Ensemble(own, functools.partial(prefix, member, list(categories)))
        return ensembles


def _to_array(columns: Any) -> NDArray[Any]:
    return np.asarray(columns.toarray() if sparse.issparse(columns) else columns)


def _predict_by_booster(booster: Any, given: Any, *, as_class: bool) -> Any:
    """It gives probabilities for a class too, and for two classes only the second's."""
    found = np.asarray(getattr(booster, "inplace_predict", booster.predict)(given))
    if not as_class:
        return found
    return found.argmax(axis=1) if found.ndim > 1 else np.rint(found).astype(np.int64)


def _find_names(fitted: Any, first: Member, samples: Any) -> list[str] | None:
    if first.estimator is not fitted or first.library == "sklearn":
        known = getattr(fitted, "feature_names_in_", None)
    elif first.library == "xgboost":
        known = first.booster.feature_names
    else:
        # LightGBM makes up names where it has none, and puts underscores for spaces.
        titles = {each.replace(" ", "_"): each for each in rows.names_of(samples) or ()}
        known = [titles.get(each, each) for each in first.booster.feature_name()]
        known = None if known[0] == "Column_0" else known
    return rows.names_of(samples) if known is None else list(known)


def _are_singles(samples: Any) -> bool:
    is_frame = isinstance(samples, pd.DataFrame)
    kinds = list(samples.dtypes) if is_frame else [getattr(samples, "dtype", None)]
    return all(kind == np.float32 for kind in kinds)


def _count_features(fitted: Any) -> int:
    for name in ("n_features_in_", "num_features", "num_feature"):
        if (count := getattr(fitted, name, None)) is not None:
            return int(count() if callable(count) else count)
    if not hasattr(fitted, "predict"):
        raise InputError(f"{type(fitted).__name__} is not a model: it has no method `predict`")
    raise InputError(f"this {type(fitted).__name__} has not been fitted")
