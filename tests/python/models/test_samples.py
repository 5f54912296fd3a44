"""Files of rows, for calibration and for predictions."""

import numpy as np
import pytest
from sklearn import tree

import scytale
from scytale.frontends.onnx.graph.stages import Feature
from scytale.frontends.onnx.rows import load

FEATURES = [Feature("a"), Feature("b")]


@pytest.mark.parametrize("by_name", [False, True])
@pytest.mark.parametrize(
    "text",
    [
        "a;b\n1,5;2\n3;4\n",
        "a\tb\n1.5\t2\n3\t4\n",
        "a,b\n1.5,2\n\n3,4\n,\n",
        "Samples, of March\n\na,b,,\n1.5,2,,\n3,4,,\n",
        ",a,b\n0,1.5,2\n1,3,4\n",
    ],
)
def test_sample_files(tmp_path, text, by_name):
    (path := tmp_path / "rows.csv").write_text(text)
    assert load(path, FEATURES, by_name=by_name).to_dict("list") == {"a": [1.5, 3], "b": [2, 4]}


def test_named_columns_are_picked_and_text_stays_text(tmp_path):
    (path := tmp_path / "rows.csv").write_text("label,B,a\nyes,007,1\nno,,\n")
    frame = load(path, [Feature("a"), Feature("b", is_text=True)], by_name=True)
    assert frame.iloc[0].to_dict() == {"a": 1, "b": "007"}
    assert frame.iloc[1].isna().all()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1.5,2\n3,4\n", "expected a header with 2 distinct titles; add one"),
        ("a,b,label\n1,2,0\n", "it has 3: a, b, label"),
        ("a,b\n1,5,2\n3,0,4\n", "rows.csv:2: '2' is past the header's last column"),
        ("a,b\n1,2\n3\n", "rows.csv:3: there is no value for b"),
        ("a,b\n1,2\n3,$4\n", r"rows.csv:3: column b: '\$4' is not a number"),
    ],
)
def test_bad_sample_files(tmp_path, text, message):
    (path := tmp_path / "rows.csv").write_text(text)
    with pytest.raises(scytale.InputError, match=message):
        load(path, FEATURES, by_name=False)


def test_a_model_predicts_the_rows_of_a_file(tmp_path):
    (path := tmp_path / "rows.csv").write_text("0,1\n0,9\n1,9\n")
    model = scytale.compile_model(
        tree.DecisionTreeClassifier().fit(np.eye(2)[:, :1] * [1, 0], [7, 5])
    )
    assert model.predict(path, simulate=True).tolist() == [5, 7]
