"""The estimators inside pipelines, searches and ensembles."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from sklearn import ensemble

_WHOLE = (
    *(ensemble.RandomForestClassifier, ensemble.ExtraTreesClassifier),
    *(ensemble.RandomForestRegressor, ensemble.ExtraTreesRegressor),
    *(ensemble.GradientBoostingClassifier, ensemble.GradientBoostingRegressor),
)
"""The converter makes one node of all their trees."""


class Member(NamedTuple):
    estimator: Any
    steps: tuple[Any, ...] = ()
    """What makes its columns from the features. Each is a transformer, or a list of columns."""

    @property
    def library(self) -> str:
        packages = (kind.__module__.partition(".")[0] for kind in type(self.estimator).__mro__)
        return next((each for each in packages if each in ("xgboost", "lightgbm")), "sklearn")

    @property
    def booster(self) -> Any:
        if hasattr(self.estimator, "get_booster"):
            return self.estimator.get_booster()
        return getattr(self.estimator, "booster_", self.estimator)

    @property
    def is_histogram_boosting(self) -> bool:
        return hasattr(self.estimator, "_predictors")

    @property
    def has_trees(self) -> bool:
        is_plain = isinstance(self.estimator, _WHOLE) or hasattr(self.estimator, "tree_")
        return is_plain or self.is_histogram_boosting or self.library != "sklearn"

    @property
    def compares_doubles(self) -> bool:
        return self.is_histogram_boosting or self.library == "lightgbm"

    def slice_xgboost(self) -> Any:
        """A new booster with just the trees that predict. An estimator stops at its best round."""
        booster, rounds = self.booster, self.booster.num_boosted_rounds()
        if booster is not self.estimator:
            rounds = getattr(booster, "best_iteration", rounds - 1) + 1
        booster = booster[:rounds]
        # Its splits are read by their default names.
        booster.feature_names = None
        return booster


def list_members(fitted: Any, steps: tuple[Any, ...] = ()) -> Iterator[Member]:
    if hasattr(fitted, "best_estimator_"):
        yield from list_members(fitted.best_estimator_, steps)
    elif hasattr(fitted, "steps"):
        yield from list_members(fitted[-1], (*steps, fitted[:-1]) if len(fitted) > 1 else steps)
    elif hasattr(fitted, "estimators_features_"):
        for each, columns in zip(fitted.estimators_, fitted.estimators_features_, strict=True):
            yield from list_members(each, (*steps, columns))
    elif hasattr(fitted, "estimators_") and not isinstance(fitted, _WHOLE):
        for each in fitted.estimators_:
            yield from list_members(each, steps)
    else:
        yield Member(fitted, steps)
