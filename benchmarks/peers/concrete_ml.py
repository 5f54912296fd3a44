"""Concrete ML's side of a model's race. It runs in an environment of its own.

Takes the model's name, a file of the data and of any weights, and a time limit in seconds. After
each step it prints what it has found, as a line of JSON. A step that passes the limit ends the
process with SIGALRM, which needs no help from the compiled code that is running.
"""

import json
import math
import resource
import signal
import sys
import time
from typing import Any

import numpy as np
import torch
from concrete.ml import sklearn as models
from concrete.ml.torch.compile import compile_torch_model

_BITS = 6
"""Of a network's inputs, weights and activations, and of the sums that its tables read."""
_CALIBRATION_ROWS = 200


def _fit_estimator(name: str, train: Any, labels: Any) -> Any:
    """It cannot take a fitted one, and so trains its own, with its default widths."""
    if name == "xgboost":
        return models.XGBClassifier(n_estimators=100, max_depth=4, n_jobs=1).fit(train, labels)
    if name == "random_forest":
        forest = models.RandomForestClassifier(n_estimators=100, max_depth=6, random_state=0)
        return forest.fit(train, labels)
    return models.LogisticRegression().fit(train, labels)


def _load_network(name: str, weights: list[Any]) -> Any:
    nn = torch.nn
    if name == "mnist_dense":
        layers = [nn.Linear(784, 64), nn.ReLU(), nn.Linear(64, 10)]
    else:
        layers = [nn.Conv2d(1, 4, 5, stride=2, bias=False), nn.ReLU(), nn.AvgPool2d(2)]
        layers += [nn.Flatten(), nn.Linear(144, 10)]
    network = nn.Sequential(*layers).eval()
    for parameter, array in zip(network.parameters(), weights, strict=True):
        parameter.data = torch.from_numpy(array).float()
    return network


def _report(**facts: Any) -> None:
    peak = 1024 * resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    print(json.dumps(facts | {"peak_bytes": peak}), flush=True)


def main(name: str, file: str, limit: str) -> None:
    data = np.load(file)
    train, test = data["train"], data["test"]
    if name == "logistic":
        train, test = ((each - train.mean(axis=0)) / train.std(axis=0) for each in (train, test))
    elif name == "mnist_convolutional":
        train, test = (each.reshape(-1, 1, 28, 28) for each in (train, test))
    weights = [data[key] for key in data if key.startswith("arr_")]
    model = (
        _load_network(name, weights)
        if weights
        else _fit_estimator(name, train, data["train_labels"])
    )

    signal.alarm(int(limit))
    start = time.perf_counter()
    if weights:
        rows = train[:_CALIBRATION_ROWS]
        model = compile_torch_model(model, rows, n_bits=_BITS, rounding_threshold_bits=_BITS)
        circuit = model.fhe_circuit
    else:
        circuit = model.compile(train)
    compile_seconds = time.perf_counter() - start
    classes = model.forward(test).argmax(axis=1) if weights else model.predict(test)
    # Its `global_p_error` only repeats the rate of one bootstrap.
    rate, bootstraps = math.log2(circuit.p_error), circuit.programmable_bootstrap_count
    failure = f"2^{rate:.0f} a bootstrap, up to 2^{rate + math.log2(bootstraps or 1):.0f} a call"
    _report(
        compile_seconds=compile_seconds,
        parameters=failure if bootstraps else f"2^{rate:.0f} a call",
        blind_rotations=bootstraps,
        accuracy=float((classes == data["test_labels"]).mean()),
    )

    signal.alarm(int(limit))
    circuit.keygen()
    encrypted = circuit.encrypt(model.quantize_input(test[:1]))
    _report(
        key_bytes=circuit.size_of_bootstrap_keys + circuit.size_of_keyswitch_keys, is_running=True
    )

    signal.alarm(int(limit))
    start = time.perf_counter()
    circuit.run(encrypted)
    _report(seconds=time.perf_counter() - start)


if __name__ == "__main__":
    main(*sys.argv[1:])
