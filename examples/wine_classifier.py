"""Tells a wine's cultivar from encrypted measurements, with a quantized linear model.

Needs `pip install scikit-learn`, which ships the data: the Wine recognition set of M. Forina et al.
(Institute of Pharmaceutical and Food Analysis and Technologies, Genoa), from the UCI Machine
Learning Repository.
"""

import argparse

import numpy as np
from sklearn.datasets import load_wine
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import train_test_split

import scytale
from scytale import I16, U2, Secret, Tensor

LARGEST_WEIGHT = 7

measurements, cultivars = load_wine(return_X_y=True)
train, test, train_labels, test_labels = train_test_split(
    measurements, cultivars, test_size=0.25, stratify=cultivars, random_state=0
)
QUARTILES = np.quantile(train, [0.25, 0.5, 0.75], axis=0)


def quantize(samples):
    """The client's part: each measurement becomes the number of its quartile, one digit."""
    return np.sum(samples[:, None] > QUARTILES, axis=1)


model = LogisticRegression(max_iter=1000).fit(quantize(train), train_labels)
scale = LARGEST_WEIGHT / np.abs(model.coef_).max()
WEIGHTS = I16(np.round(model.coef_ * scale))
BIASES = I16(np.round(model.intercept_ * scale))


@scytale.compile
def classify(features: Secret[Tensor[[13], U2]]) -> U2:
    return np.argmax(WEIGHTS @ features + BIASES)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--samples", type=int, help="how many held-out wines; by default all 45")
    count = parser.parse_args().samples
    features, labels = quantize(test[:count]), test_labels[:count]

    clear = [classify.original(sample) for sample in features]
    encrypted = classify.map([sample] for sample in features)
    for name, predictions in (("clear", clear), ("encrypted", encrypted)):
        print(f"{name}: {np.sum(labels == predictions)} of {len(labels)} right")
    if clear != encrypted:
        raise SystemExit("the predictions differ")


if __name__ == "__main__":
    main()
