"""What a converter would get wrong without a word, against each library's own predictions."""

import numpy as np
import pandas as pd
import pytest
import xgboost
from lightgbm import LGBMClassifier, LGBMRegressor
from scipy import sparse
from sklearn import datasets, ensemble, linear_model, multiclass, multioutput, svm, tree
from sklearn.compose import make_column_transformer
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, OneHotEncoder, OrdinalEncoder, StandardScaler
from xgboost import XGBClassifier, XGBRegressor

import scytale
from scytale.models import repairs

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")

RANDOM = np.random.default_rng(0)
WHOLE = np.c_[RANDOM.normal(size=120), RANDOM.integers(-2, 3, 120), RANDOM.integers(0, 5, 120)]
ROWS = np.where(RANDOM.random(WHOLE.shape) < 0.1, np.nan, WHOLE)
VALUE = WHOLE[:, 0] + 2 * (WHOLE[:, 1] == 0) + 3 * (WHOLE[:, 2] % 2)
LEVEL = np.digitize(VALUE, [1, 3])
NAME = np.array(["low", "mid", "high"])[LEVEL]
FRAME = pd.DataFrame(
    {
        "net weight": ROWS[:, 0],
        "size": pd.Categorical(10 * WHOLE[:, 1].astype(int)),
        "kind": pd.Categorical(np.array(["é", "b", "a", None, "c"])[WHOLE[:, 2].astype(int)]),
    }
)
ODD = [0, -0.0, 1e-36, -1e-35, 1e-34, -0.5, -1, 0.5, 2.5, 3, 7, 1e33, -1e33, np.nan, -np.nan]
ODD_ROWS = np.r_[ROWS[:20], RANDOM.choice(ODD, (60, 3))]
SMALL = {"n_estimators": 3, "max_depth": 3, "random_state": 0}
BOOSTER = SMALL | {"n_jobs": 1}
LIGHT = BOOSTER | {"verbose": -1, "min_child_samples": 3, "min_data_per_group": 3}
FOREST = {"boosting_type": "rf", "subsample": 0.6, "subsample_freq": 1}
BY_SETS = {"enable_categorical": True, "max_cat_to_onehot": 1}


def name_of(value):
    return type(value).__name__ if hasattr(value, "fit") else ""


def assert_same_values(estimator, rows, samples=None):
    found = scytale.compile_model(estimator, samples).predict(rows, simulate=True)
    wanted = estimator.predict(rows)
    assert found.shape == wanted.shape
    assert np.abs(found - wanted).max() <= 1e-3 * np.ptp(wanted)


@pytest.mark.parametrize(
    ("estimator", "target"),
    [
        (XGBRegressor(**BOOSTER), np.c_[VALUE, LEVEL]),
        (XGBRegressor(**BOOSTER, rate_drop=0.5), VALUE),
        (XGBRegressor(**BOOSTER, objective="reg:logistic"), LEVEL == 0),
        (XGBRegressor(**BOOSTER, objective="count:poisson"), LEVEL),
        (XGBRegressor(**BOOSTER, **BY_SETS, feature_types=list("qqc")), VALUE),
        (LGBMRegressor(**LIGHT, zero_as_missing=True), VALUE),
        (LGBMRegressor(**LIGHT, **FOREST), VALUE),
        (ensemble.HistGradientBoostingRegressor(max_iter=3, loss="poisson"), LEVEL),
        (ensemble.HistGradientBoostingRegressor(max_iter=3, categorical_features=[2]), VALUE),
        (multioutput.MultiOutputRegressor(LGBMRegressor(**LIGHT)), np.c_[VALUE, LEVEL]),
        (
            make_pipeline(
                StandardScaler(),
                ensemble.BaggingRegressor(
                    tree.DecisionTreeRegressor(max_depth=2), 12, max_features=2
                ),
            ),
            VALUE,
        ),
    ],
    ids=name_of,
)
def test_options_of_trees(estimator, target):
    assert_same_values(estimator.fit(ROWS, target), ODD_ROWS)


def test_a_number_that_stands_for_a_missing_value():
    assert_same_values(XGBRegressor(**BOOSTER, missing=0).fit(WHOLE, VALUE), ODD_ROWS)
    rows = sparse.csr_matrix(WHOLE)
    assert_same_values(XGBRegressor(**BOOSTER).fit(rows, VALUE), rows, samples=rows)


def test_lightgbm_truncates_a_category_and_compares_infinity():
    target = VALUE + 9 * np.isnan(ROWS[:, 0])
    estimator = LGBMRegressor(**LIGHT).fit(ROWS, target, categorical_feature=[2])
    assert_same_values(estimator, np.r_[ODD_ROWS, [[np.inf, -np.inf, 1], [-np.inf, np.inf, 1]]])


@pytest.mark.parametrize(
    "estimator",
    [LGBMRegressor(**LIGHT), ensemble.HistGradientBoostingRegressor(max_iter=3)],
    ids=name_of,
)
def test_splits_that_32_bits_cannot_tell_apart(estimator):
    times = WHOLE + 1.7e9
    assert_same_values(estimator.fit(times, VALUE), times, samples=times.astype(np.float32))


@pytest.mark.parametrize(
    "estimator",
    [
        XGBRegressor(**BOOSTER, **BY_SETS),
        LGBMRegressor(**LIGHT),
        ensemble.HistGradientBoostingRegressor(max_iter=3),
    ],
    ids=name_of,
)
def test_the_categories_of_a_data_frame(estimator):
    assert_same_values(estimator.fit(FRAME, VALUE), FRAME)


def test_a_client_leaves_the_cell_of_a_missing_category_empty(shell, tmp_path):
    estimator = LGBMClassifier(**LIGHT).fit(FRAME, NAME)
    scytale.compile_model(estimator, FRAME).program.save(file := tmp_path / "model.scy")
    shell.write("rows.csv", FRAME.to_csv(index=False))
    found = shell.succeeds("run", file, "--simulate", "--inputs", "rows.csv").split()
    assert found[-len(FRAME) :] == [f'"{each}"' for each in estimator.predict(FRAME)]


@pytest.mark.parametrize(
    ("encoder", "last"),
    [
        (OneHotEncoder(), XGBRegressor(**BOOSTER)),
        (OrdinalEncoder(), tree.DecisionTreeRegressor(max_depth=3)),
    ],
    ids=name_of,
)
def test_encoded_categories(encoder, last):
    """A sparse one-hot encoder leaves out its zeros, which to XGBoost are then missing."""
    frame = FRAME.dropna().astype({"kind": str, "size": int})
    columns = make_column_transformer(
        (encoder, ["kind", "size"]), remainder="passthrough", sparse_threshold=1
    )
    estimator = make_pipeline(columns, last).fit(frame, VALUE[frame.index])
    assert_same_values(estimator, frame, samples=frame)


@pytest.mark.parametrize(
    ("estimator", "target"),
    [
        (tree.DecisionTreeClassifier(max_depth=3), np.c_[LEVEL == 0, 5 * LEVEL]),
        (ensemble.RandomForestClassifier(**SMALL), np.c_[NAME, np.where(LEVEL, "high", "no")]),
        (multioutput.MultiOutputClassifier(LGBMClassifier(**LIGHT)), np.c_[NAME, NAME[::-1]]),
        (XGBClassifier(**BOOSTER), np.c_[LEVEL == 0, LEVEL == 1].astype(int)),
        (LGBMClassifier(**LIGHT), LEVEL == 0),
        (LGBMClassifier(**LIGHT), LEVEL.astype(np.uint8)),
        (XGBClassifier(**BOOSTER, num_parallel_tree=2, objective="multi:softmax"), LEVEL),
        (LGBMClassifier(**LIGHT, objective="multiclassova", sigmoid=2), LEVEL),
        (ensemble.AdaBoostClassifier(n_estimators=3), LEVEL),
        (
            ensemble.VotingClassifier(
                [(str(n), tree.DecisionTreeClassifier(max_depth=n)) for n in (2, 3)],
                voting="soft",
            ),
            NAME,
        ),
    ],
    ids=name_of,
)
def test_classes_and_their_probabilities(estimator, target):
    model = scytale.compile_model(estimator.fit(WHOLE, target))
    assert model.predict(WHOLE, simulate=True).tolist() == estimator.predict(WHOLE).tolist()
    pairs = zip(
        model.predict_proba(WHOLE, simulate=True), estimator.predict_proba(WHOLE), strict=True
    )
    for found, wanted in pairs:
        np.testing.assert_allclose(found, wanted, atol=1e-3)


@pytest.mark.parametrize(
    ("estimator", "target"),
    [
        (linear_model.SGDClassifier("log_loss", random_state=0), LEVEL),
        (multiclass.OneVsRestClassifier(linear_model.LogisticRegression()), np.eye(3)[LEVEL]),
        (MLPClassifier((4,), random_state=0), np.eye(3)[LEVEL]),
    ],
    ids=name_of,
)
def test_quantized_models_with_several_sigmoids(estimator, target):
    model = scytale.compile_model(estimator.fit(WHOLE, target), WHOLE)
    assert np.mean(model.predict(WHOLE, simulate=True) == estimator.predict(WHOLE)) >= 0.99


def test_a_scaler_before_a_linear_support_vector_machine():
    estimator = make_pipeline(StandardScaler(), svm.LinearSVC()).fit(WHOLE, NAME)
    model = scytale.compile_model(estimator, WHOLE)
    assert np.mean(model.predict(WHOLE, simulate=True) == estimator.predict(WHOLE)) >= 0.99


def test_xgboost_stops_at_its_best_round():
    estimator = XGBClassifier(n_jobs=1, learning_rate=1, early_stopping_rounds=3)
    estimator.fit(ROWS[:60], LEVEL[:60], eval_set=[(ROWS[60:], LEVEL[60:])], verbose=False)
    found = scytale.compile_model(estimator).predict_proba(ROWS, simulate=True)
    np.testing.assert_allclose(found, estimator.predict_proba(ROWS), atol=1e-3)


def test_a_bare_booster_gives_its_class():
    data = xgboost.DMatrix(ROWS, LEVEL == 0)
    booster = xgboost.train({"objective": "binary:logistic", "nthread": 1}, data, 2)
    model = scytale.compile_model(booster)
    assert np.array_equal(model.predict(ROWS, simulate=True), booster.predict(data) > 0.5)
    found = model.predict_proba(ROWS, simulate=True)[:, 1]
    np.testing.assert_allclose(found, booster.predict(data), atol=1e-3)


def test_the_first_class_wins_a_tie_of_votes():
    forest = ensemble.RandomForestClassifier(6, random_state=0).fit(WHOLE, RANDOM.random(120) < 0.5)
    assert (forest.predict_proba(ODD_ROWS) == 0.5).any()
    found = scytale.compile_model(forest).predict(ODD_ROWS, simulate=True)
    assert found.tolist() == forest.predict(ODD_ROWS).tolist()


@pytest.mark.parametrize(
    ("estimator", "message"),
    [
        (LGBMRegressor(**LIGHT, reg_sqrt=True), "reg_sqrt"),
        (LGBMRegressor(**LIGHT, linear_tree=True), "linear_tree"),
        (XGBRegressor(**BOOSTER, multi_strategy="multi_output_tree"), "multi_output_tree"),
    ],
)
def test_a_dropped_option_is_refused(estimator, message, monkeypatch):
    estimator.fit(WHOLE, np.c_[VALUE, LEVEL] if message == "multi_output_tree" else VALUE)
    with pytest.raises(scytale.CompileError, match=message):
        scytale.compile_model(estimator)
    # One that is not known by its name is found out too, with no samples.
    monkeypatch.setattr(repairs, "check_options", lambda _: None)
    with pytest.raises(scytale.CompileError, match=r"differs from it on|cannot be converted"):
        scytale.compile_model(estimator)


def test_a_forest_reads_each_float_once():
    rows, labels = datasets.load_breast_cancer(return_X_y=True)
    forest = ensemble.RandomForestClassifier(100, max_depth=6, random_state=0).fit(rows, labels)
    model = scytale.compile_model(forest)
    assert model.program.report["blind_rotations"] <= 247
    assert model.program.report["external_products"] <= 48_155
    assert model.predict(rows[::40], simulate=True).tolist() == forest.predict(rows[::40]).tolist()


def with_kinds(values, dtype="category"):
    kinds = pd.Series(np.array(values, object)[WHOLE[:, 2].astype(int)].tolist(), dtype=dtype)
    return pd.DataFrame({"net weight": WHOLE[:, 0], "count": WHOLE[:, 1] + 2, "kind": kinds})


def test_lightgbm_keeps_its_own_order_of_columns():
    estimator = LGBMRegressor(**LIGHT).fit(FRAME, VALUE)
    assert_same_values(estimator, FRAME, samples=FRAME.assign(target=VALUE).iloc[:, ::-1])


def test_lightgbm_may_split_other_columns_as_categories():
    frame = with_kinds(list("abcde"))
    estimator = LGBMRegressor(**LIGHT).fit(frame, VALUE, categorical_feature=["count"])
    assert_same_values(estimator, frame, samples=frame)


@pytest.mark.parametrize(
    ("estimator", "values", "unseen"),
    [
        (LGBMRegressor(**LIGHT), ["a", "nan", "other", None, "b"], "z"),
        (LGBMRegressor(**LIGHT), [False, True, False, True, False], None),
        (XGBRegressor(**BOOSTER, **BY_SETS), range(10**8, 10**8 + 5), None),
        (
            ensemble.HistGradientBoostingRegressor(max_iter=3),
            pd.interval_range(0, 5),
            pd.Interval(8, 9),
        ),
    ],
    ids=name_of,
)
def test_unusual_categories(estimator, values, unseen):
    estimator.fit(with_kinds(values), VALUE)
    assert_same_values(estimator, with_kinds(values))
    if unseen:
        assert_same_values(estimator, with_kinds([unseen, *values[1:]]))


@pytest.mark.parametrize("odd", ["nan", None, np.nan, "c"])
@pytest.mark.parametrize(
    "encoder",
    [
        OneHotEncoder(handle_unknown="ignore"),
        OrdinalEncoder(handle_unknown="use_encoded_value", unknown_value=np.nan),
    ],
    ids=name_of,
)
def test_an_encoder_takes_missing_and_unseen_text(encoder, odd):
    frame = with_kinds(["a", odd, "b", "d", "e"], object).assign(note="dropped")
    columns = make_column_transformer((encoder, ["kind"]), (MinMaxScaler(clip=True), ["count"]))
    estimator = make_pipeline(columns, tree.DecisionTreeRegressor(max_depth=4)).fit(frame, VALUE)
    rows = with_kinds(["a", odd, "b", "unseen", "e"], object).assign(note="anything")
    assert_same_values(estimator, rows.assign(count=2 * rows["count"] - 2), samples=frame)


def test_a_strict_encoder_refuses_unseen_text():
    frame = with_kinds(list("abcde"), object)
    columns = make_column_transformer((OneHotEncoder(), ["kind"]))
    estimator = make_pipeline(columns, tree.DecisionTreeRegressor(max_depth=2)).fit(frame, VALUE)
    with pytest.raises(scytale.InputError, match="'kind' has no category 'z'"):
        scytale.compile_model(estimator, frame).predict(frame.assign(kind="z"), simulate=True)
