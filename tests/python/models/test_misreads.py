"""What a converter or a CSV reader would get wrong without a word."""

import lightgbm
import numpy as np
import pandas as pd
import pytest
import xgboost
from sklearn import datasets

import scytale
from scytale.frontends.onnx.files import read_rows
from scytale.support.errors import CompileError, InputError

IRIS, SPECIES = datasets.load_iris(return_X_y=True)
SIZES = pd.DataFrame({"width": IRIS[:, 1], "size": pd.Categorical(10 * SPECIES + 10)})
SMALL = {"n_estimators": 2, "max_depth": 2, "n_jobs": 1}
LIGHT = SMALL | {"verbose": -1}


@pytest.mark.parametrize(
    ("estimator", "rows", "message"),
    [
        (xgboost.XGBRegressor(**SMALL, enable_categorical=True), SIZES, "categorical features"),
        (lightgbm.LGBMRegressor(**LIGHT), SIZES, "categories"),
        (lightgbm.LGBMRegressor(**LIGHT, reg_sqrt=True), IRIS, "reg_sqrt"),
        (lightgbm.LGBMRegressor(**LIGHT, linear_tree=True), IRIS, "linear_tree"),
    ],
)
def test_dropped_options_are_refused_without_samples(estimator, rows, message):
    with pytest.raises(CompileError, match=message):
        scytale.compile_model(estimator.fit(rows, SPECIES))


def test_a_bare_booster_gives_its_class():
    data = xgboost.DMatrix(IRIS, SPECIES == 2)
    booster = xgboost.train({"objective": "binary:logistic", "nthread": 1}, data, 2)
    found = scytale.compile_model(booster, IRIS).predict(IRIS[::10], simulate=True)
    assert np.array_equal(found, booster.predict(data)[::10] > 0.5)


@pytest.mark.parametrize(
    "text", ["a;b\n1,5;2\n3;4\n", "a\tb\n1.5\t2\n3\t4\n", "a,b\n1.5,2\n,\n3,4\n,\n"]
)
def test_sample_files(tmp_path, text):
    (path := tmp_path / "rows.csv").write_text(text)
    assert read_rows(path).to_dict("list") == {"a": [1.5, 3], "b": [2, 4]}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1.5,2\n3,4\n", "add a header"),
        ("a,b\n1,5,2\n3,0,4\n", "line 2 has 3 cells"),
        ("a,b\n1,2\n3\n", "line 3 has 1 cell,"),
    ],
)
def test_bad_sample_files(tmp_path, text, message):
    (path := tmp_path / "rows.csv").write_text(text)
    with pytest.raises(InputError, match=message):
        read_rows(path)
