"""The examples' circuits, in the clear. docs/reference/python.md runs them encrypted."""

import runpy

from conftest import ROOT


def test_the_classifier_is_as_accurate_as_the_docs_say():
    example = runpy.run_path(str(ROOT / "examples" / "wine_classifier.py"))
    classify, features = example["classify"], example["quantize"](example["test"])
    predictions = classify.map([[sample] for sample in features], simulate=True)
    assert predictions == [classify.original(sample) for sample in features]
    assert (sum(example["test_labels"] == predictions), len(predictions)) == (44, 45)


def test_the_lookup_finds_every_product():
    example = runpy.run_path(str(ROOT / "examples" / "private_lookup.py"))
    codes, prices = example["CODES"], example["PRICES"]
    answers = example["price_of"].map(
        [[code, codes, prices] for code in [*codes, 0]], simulate=True
    )
    assert answers == [*((True, price) for price in prices), (False, 0)]
