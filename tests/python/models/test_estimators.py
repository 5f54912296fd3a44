"""Fitted estimators, against their libraries' own predictions."""

import numpy as np
import pandas as pd
import pytest
from lightgbm import LGBMClassifier, LGBMRegressor
from sklearn import datasets, ensemble, linear_model, neighbors, svm, tree
from sklearn.compose import make_column_transformer
from sklearn.decomposition import PCA
from sklearn.impute import SimpleImputer
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, OneHotEncoder, StandardScaler
from xgboost import XGBClassifier, XGBRegressor

import scytale

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")

IRIS, SPECIES = datasets.load_iris(return_X_y=True)
IS_VIRGINICA = (SPECIES == 2).astype(int)
WEIGHT = IRIS @ [1.5, -2, 0.5, 3] + np.sin(3 * IRIS[:, 0])
SMALL = {"n_estimators": 4, "max_depth": 3, "random_state": 0}
BOOSTER = SMALL | {"n_jobs": 1}
LIGHT = BOOSTER | {"verbose": -1, "min_child_samples": 5}


def name_of(value):
    return type(value).__name__ if hasattr(value, "fit") else ""


def near_splits(rows):
    """Splits lie at values of the data, or halfway between two. These are a float from those."""
    random = np.random.default_rng(0)
    centres = np.round(rows[::3] + random.choice([0, 0.05], rows[::3].shape), 2)
    singles = centres.astype(np.float32)
    ways = random.choice([-np.inf, np.inf], centres.shape)
    nudged = [np.nextafter(centres, ways), np.nextafter(singles, ways.astype(np.float32))]
    return np.concatenate([centres, singles, *nudged, centres[:4] * 1e6, -centres[:4]])


def with_holes(rows):
    return np.where(np.random.default_rng(1).random(rows.shape) < 0.1, np.nan, rows)


def assert_scores_match(found, wanted, share=1e-3):
    assert found.shape == wanted.shape
    assert np.abs(found - wanted).max() <= share * np.ptp(wanted)


@pytest.mark.parametrize(
    ("estimator", "target"),
    [
        (tree.DecisionTreeClassifier(random_state=0), SPECIES),
        (ensemble.RandomForestClassifier(**SMALL), SPECIES),
        (ensemble.ExtraTreesClassifier(**SMALL), IS_VIRGINICA),
        (ensemble.GradientBoostingClassifier(**SMALL), IS_VIRGINICA),
        (XGBClassifier(**BOOSTER), IS_VIRGINICA),
        (XGBClassifier(**BOOSTER), SPECIES),
        (LGBMClassifier(**LIGHT), IS_VIRGINICA),
        (LGBMClassifier(**LIGHT), SPECIES),
    ],
    ids=name_of,
)
def test_trees_classify_as_their_library_does(estimator, target):
    model, rows = scytale.compile_model(estimator.fit(IRIS, target)), near_splits(IRIS)
    assert model.bits is None
    assert model.predict(rows, simulate=True).tolist() == estimator.predict(rows).tolist()
    assert_scores_match(model.predict_proba(rows, simulate=True), estimator.predict_proba(rows))


@pytest.mark.parametrize(
    "estimator",
    [
        ensemble.RandomForestRegressor(**SMALL),
        ensemble.HistGradientBoostingRegressor(max_iter=4, max_depth=3),
        ensemble.BaggingRegressor(tree.DecisionTreeRegressor(max_depth=2), 3, random_state=0),
        XGBRegressor(**BOOSTER),
        LGBMRegressor(**LIGHT),
        make_pipeline(SimpleImputer(), StandardScaler(), tree.DecisionTreeRegressor(max_depth=4)),
        make_pipeline(MinMaxScaler(), XGBRegressor(**BOOSTER)),
    ],
    ids=name_of,
)
def test_trees_follow_every_split_and_missing_value(estimator):
    estimator.fit(with_holes(IRIS), WEIGHT)
    rows = with_holes(near_splits(IRIS))
    found = scytale.compile_model(estimator, IRIS).predict(rows, simulate=True)
    assert_scores_match(found, estimator.predict(rows))


@pytest.mark.parametrize(
    ("estimator", "target"),
    [
        (linear_model.LogisticRegression(), IS_VIRGINICA),
        (make_pipeline(StandardScaler(), PCA(3), linear_model.LogisticRegression()), SPECIES),
        (linear_model.RidgeClassifier(), SPECIES),
        (svm.LinearSVC(), SPECIES),
        (svm.SVC(kernel="linear"), IS_VIRGINICA),
        (svm.SVC(kernel="linear"), SPECIES),
        (neighbors.KNeighborsClassifier(3), SPECIES),
        (make_pipeline(StandardScaler(), MLPClassifier((6,), random_state=0)), SPECIES),
        (MLPClassifier((4,), activation="tanh", random_state=0, max_iter=800), IS_VIRGINICA),
    ],
    ids=name_of,
)
def test_quantized_classifiers_keep_their_classes(estimator, target):
    model = scytale.compile_model(estimator.fit(IRIS[::3], target[::3]), IRIS)
    agreement = np.mean(model.predict(IRIS, simulate=True) == estimator.predict(IRIS))
    assert agreement >= 0.99
    assert agreement == pytest.approx(model.agreement, abs=0.01)


@pytest.mark.parametrize("target", [IS_VIRGINICA, SPECIES], ids=["two", "three"])
def test_probabilities_of_a_linear_model(target):
    estimator = linear_model.LogisticRegression().fit(IRIS, target)
    found = scytale.compile_model(estimator, IRIS).predict_proba(IRIS, simulate=True)
    assert_scores_match(found, estimator.predict_proba(IRIS), 0.02)


@pytest.mark.parametrize(
    ("estimator", "target"),
    [
        (linear_model.LinearRegression(), np.c_[WEIGHT, -2 * WEIGHT + IRIS[:, 0]]),
        (make_pipeline(MinMaxScaler(), linear_model.Lasso(0.01)), WEIGHT),
        (svm.SVR(kernel="linear"), WEIGHT),
        (MLPRegressor(hidden_layer_sizes=(4,), random_state=0), WEIGHT),
    ],
    ids=name_of,
)
def test_quantized_regressors_keep_their_values(estimator, target):
    model = scytale.compile_model(estimator.fit(IRIS, target), IRIS)
    assert model.error <= 0.005
    assert_scores_match(model.predict(IRIS, simulate=True), estimator.predict(IRIS), 0.01)


def test_neighbours_average_their_values():
    rows = np.random.default_rng(0).normal(size=(60, 3))
    estimator = neighbors.KNeighborsRegressor(2).fit(rows[:20], rows[:20].sum(axis=1))
    found = scytale.compile_model(estimator, rows).predict(rows, simulate=True)
    assert_scores_match(found, estimator.predict(rows), 0.01)


@pytest.fixture(scope="module")
def loans():
    random = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "monthly income": random.normal(3000, 800, 200),
            'home "kind"': random.choice(["rent", "own", "other's"], 200),
            "children": random.integers(0, 4, 200),
        }
    )
    is_good = frame["monthly income"] + 900 * (frame['home "kind"'] == "own") > 3200
    return frame, np.where(is_good, "approved", "refused")


@pytest.mark.parametrize(
    "last",
    [linear_model.LogisticRegression(), ensemble.RandomForestClassifier(**SMALL)],
    ids=name_of,
)
def test_a_pipeline_takes_a_data_frame_by_its_names(loans, last):
    frame, verdicts = loans
    columns = make_column_transformer(
        (StandardScaler(), ["monthly income"]), (OneHotEncoder(), ['home "kind"', "children"])
    )
    estimator = make_pipeline(columns, last).fit(frame, verdicts)
    model = scytale.compile_model(estimator, frame)
    assert [port.path[-1] for port in model.program.signature.arguments] == list(frame.columns)
    found = model.predict(frame[frame.columns[::-1]], simulate=True)
    assert np.mean(found == estimator.predict(frame)) >= 0.995
    with pytest.raises(scytale.InputError, match="no column 'children'"):
        model.predict(frame.drop(columns="children"))
    with pytest.raises(scytale.InputError, match="has no category 'boat'"):
        model.predict(frame.replace("own", "boat"))


@pytest.mark.parametrize(
    "estimator", [XGBClassifier(**BOOSTER), linear_model.LogisticRegression()], ids=name_of
)
def test_predictions_are_the_same_encrypted(estimator):
    model = scytale.compile_model(estimator.fit(IRIS, SPECIES), IRIS)
    assert model.predict(IRIS[::50]).tolist() == estimator.predict(IRIS[::50]).tolist() == [0, 1, 2]


def test_a_feature_outside_its_range_is_clipped_with_a_warning():
    model = scytale.compile_model(linear_model.Ridge().fit(IRIS, WEIGHT), IRIS)
    edge = model.predict([IRIS.max(axis=0)], simulate=True)
    with pytest.warns(scytale.RangeWarning):
        assert model.predict([[1e9] * 4], simulate=True) == edge


@pytest.mark.parametrize("kind", [linear_model.LogisticRegression, tree.DecisionTreeClassifier])
def test_the_signature_is_the_same_for_other_weights_and_thresholds(kind):
    models = [kind().fit(IRIS, target) for target in (IS_VIRGINICA, IRIS[:, 1].round() % 2 // 1)]
    first, second = (scytale.compile_model(each, IRIS, bits=8).program for each in models)
    assert first.signature.arguments == second.signature.arguments
    assert first.signature.results == second.signature.results


@pytest.mark.parametrize(
    ("estimator", "samples", "message"),
    [
        (svm.SVC().fit(IRIS, SPECIES), IRIS, "its kernel must be linear, not RBF"),
        (linear_model.Ridge(), IRIS, "this Ridge has not been fitted"),
        (linear_model.Ridge().fit(IRIS, WEIGHT), None, "it must be calibrated"),
        (linear_model.Ridge().fit(IRIS, WEIGHT), IRIS[:, :3], "rows of 4 features"),
        (3, IRIS, "int is not a model"),
    ],
    ids=name_of,
)
def test_refusals(estimator, samples, message):
    with pytest.raises(scytale.ScytaleError, match=message):
        scytale.compile_model(estimator, samples)


def test_a_feature_far_from_zero_keeps_its_grid():
    """32 bits cannot hold its offset."""
    rows = np.random.default_rng(0).normal(2**30, 3, (200, 1))
    scaled = make_pipeline(StandardScaler(), svm.LinearSVC()).fit(rows, rows[:, 0] > 2**30)
    model = scytale.compile_model(scaled, rows)
    assert model.program.signature.arguments[0].encoding.offset == rows.min()
    assert np.mean(model.predict(rows, simulate=True) == scaled.predict(rows)) > 0.95
