"""A trained model, compiled, with the methods that it had."""

import os
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray

from scytale.compiler.driver import Module
from scytale.frontends.onnx import files, rows, source
from scytale.frontends.onnx.integer.quantizer import Widths
from scytale.frontends.onnx.source import Library, Lowered, Prediction
from scytale.frontends.options import CompileOptions
from scytale.models import checks
from scytale.models.estimator import Estimator
from scytale.server.program import Program
from scytale.server.runner import Runner
from scytale.support.errors import CheckError, InputError


class Model:
    """What `compile_model` returns."""

    def __init__(
        self,
        fitted: Any,
        samples: Any,
        bits: int | None,
        predict: Prediction | None,
        options: CompileOptions,
    ) -> None:
        self._samples, self._bits, self._options = samples, bits, options
        self._library, self._classes = Library(), getattr(fitted, "classes_", None)
        self._estimator: Estimator | None = None
        self._runners: dict[tuple[bool, bytes], Runner] = {}
        self._compiled: dict[Prediction | None, tuple[Lowered, Program]] = {}
        if isinstance(fitted, str | os.PathLike):
            self._path = Path(fitted)
            self._graph = files.read_model(self._path)
        elif isinstance(fitted, onnx.ModelProto):
            self._path, self._graph = Path("model.onnx"), fitted
        else:
            self._path = Path(type(fitted).__name__)
            self._estimator = Estimator(fitted, samples)
            self._graph, self._library = self._estimator.graph, self._estimator.library
        self._lowered, self.program = self._compile(predict)
        """An ordinary `Program`, from the features to the class, or to the scores."""

    @property
    def bits(self) -> Widths | None:
        """The widths of its features, weights and activations. None, if it needs no samples."""
        return self._lowered.network.widths if self._lowered.is_quantized else None

    @property
    def agreement(self) -> float | None:
        """The share of the sample rows that keep their class, once the model is quantized."""
        fidelity = self._lowered.network.fidelity
        return fidelity.agreement if fidelity else None

    @property
    def error(self) -> float | None:
        """What quantizing does to the scores on those rows, as a share of their spread."""
        fidelity = self._lowered.network.fidelity
        return fidelity.error if fidelity else None

    def __repr__(self) -> str:
        how = self._lowered.describe() if self._lowered.is_quantized else "needs no calibration"
        return f"<scytale.Model of {self._path.name}: {how}>"

    def predict(self, features: Any, *, simulate: bool = False) -> NDArray[Any]:
        """Encrypts each row, evaluates the model and decrypts its class, or a regressor's value."""
        is_own = self._lowered.prediction == "class" or not self._is_classifier
        results = self._run(self._lowered.prediction if is_own else "class", features, simulate)
        if isinstance(self._classes, np.ndarray) and results.dtype.kind != "U":
            return results.astype(self._classes.dtype)
        return results

    def predict_proba(self, features: Any, *, simulate: bool = False) -> Any:
        """The same for a classifier's scores, by a second program that is compiled on first use.

        They are probabilities if the model has those, and otherwise its decision function. Several
        outputs give a list, as they do in scikit-learn.
        """
        if not self._is_classifier:
            raise InputError(f"{self._path.name} is no classifier, so it has no probabilities")
        scores = self._run("scores", features, simulate).astype(np.float64)
        if isinstance(self._classes, list) and scores.ndim == 3:
            return [scores[:, n, : len(each)] for n, each in enumerate(self._classes)]
        return scores

    @cached_property
    def _is_classifier(self) -> bool:
        if self._classes is not None or self._lowered.prediction == "class":
            return True
        return source.find_prediction(self._graph, str(self._path)) == "class"

    def _compile(self, predict: Prediction | None) -> tuple[Lowered, Program]:
        if predict not in self._compiled:
            lowered = source.lower(
                self._graph,
                self._path,
                self._samples,
                bits=self._bits,
                predict=predict,
                library=self._library,
            )
            if self._estimator:
                checks.check(self._estimator, lowered)
            source.warn_of_loss(lowered)
            program = Module(lowered.source, self._options).program()
            self._compiled[predict] = self._compiled[lowered.prediction] = lowered, program
        return self._compiled[predict]

    def _run(self, predict: Prediction, features: Any, simulate: bool) -> NDArray[Any]:
        lowered, program = self._compile(predict)
        numbers = rows.to_numbers(features, lowered.features, by_name=lowered.are_named)
        (port, *_), (result,) = program.signature.arguments, program.signature.results

        def argument(row: NDArray[np.float64]) -> Any:
            if not port.path:
                return row.reshape(port.shape).tolist()
            cells = zip(row.tolist(), lowered.features, strict=True)
            return [_to_value(cell, each.categories, is_text=each.is_text) for cell, each in cells]

        key = (simulate, program.parameters.content_hash)
        if key not in self._runners:
            self._runners[key] = Runner(
                program.parameters,
                simulate=simulate,
                allow_insecure_parameters=self._options.allow_insecure_parameters,
            )
        outcomes = []
        for outcome in self._runners[key].map(program, ([argument(row)] for row in numbers)):
            if isinstance(outcome, CheckError):
                raise outcome
            outcomes.append(outcome[0])
        results = np.array(outcomes, object if lowered.classes else None)
        if lowered.classes:
            results = np.array([getattr(each, "name", each) for each in results.flat], str)
        return results.reshape(len(numbers), *result.shape)


def _to_value(cell: float, categories: Any, *, is_text: bool) -> Any:
    if is_text:
        return categories[int(cell)]
    return int(cell) if categories and cell.is_integer() else cell


def compile_model(
    fitted: Any,
    samples: Any = None,
    *,
    bits: int | None = None,
    predict: Prediction | None = None,
    options: CompileOptions | None = None,
) -> Model:
    """Compiles a model of scikit-learn, XGBoost or LightGBM, or an ONNX model or its file.

    `samples` are typical rows of features, as an array or a data frame, on which all but trees are
    calibrated. Without `bits`, the cheapest widths that keep the predictions on them are chosen.
    The program of a classifier gives the class alone, unless `predict` is "scores".
    """
    if predict not in (None, "class", "scores"):
        raise InputError(f"predict must be 'class' or 'scores', not {predict!r}")
    return Model(fitted, samples, bits, predict, options or CompileOptions())
