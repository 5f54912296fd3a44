"""Concrete ML's side of a model's race. It runs in an environment of its own, with its defaults.

Takes the model's name and a file of the data, and prints an outcome as JSON.
"""

import json
import sys
import time

import numpy as np
from concrete.ml import sklearn as models


def main(name: str, file: str) -> None:
    data = np.load(file)
    train, test = data["train"], data["test"]
    if name == "logistic":
        train, test = ((each - train.mean(axis=0)) / train.std(axis=0) for each in (train, test))
    model = {
        "xgboost": models.XGBClassifier(n_estimators=100, max_depth=4, n_jobs=1),
        "random_forest": models.RandomForestClassifier(
            n_estimators=100, max_depth=6, random_state=0
        ),
        "logistic": models.LogisticRegression(),
    }[name].fit(train, data["train_labels"])
    start = time.perf_counter()
    circuit = model.compile(train)
    compile_seconds = time.perf_counter() - start
    circuit.keygen()
    encrypted = circuit.encrypt(model.quantize_input(test[:1]))
    start = time.perf_counter()
    circuit.run(encrypted)
    outcome = {
        "seconds": time.perf_counter() - start,
        "compile_seconds": compile_seconds,
        "parameters": f"a call fails with 2^{np.log2(circuit.global_p_error):.0f}",
        "blind_rotations": circuit.programmable_bootstrap_count,
        "accuracy": float((model.predict(test) == data["test_labels"]).mean()),
    }
    print(json.dumps(outcome))


if __name__ == "__main__":
    main(*sys.argv[1:])
