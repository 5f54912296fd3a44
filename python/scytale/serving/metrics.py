"""What a server tells Prometheus. No label holds anything that a client sent."""

from collections.abc import Callable

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector

from scytale import _runtime

_SECONDS = (0.03, 0.1, 0.3, 1, 3, 10, 30, 100, 300, 1000)
_CALLS = (1, 2, 4, 8, 16, 32, 64, 128)


class Metrics:
    def __init__(self) -> None:
        self.registry = CollectorRegistry()
        ProcessCollector(registry=self.registry)
        self.calls = self._counter("calls", "Calls, by how they ended.", "program", "outcome")
        self.uploads = self._counter("key_uploads", "Uploads, by how they ended.", "outcome")
        self.call_seconds = self._histogram(
            "call_seconds", "From a call's arrival to its results.", _SECONDS, "program"
        )
        self.wait_seconds = self._histogram(
            "wait_seconds", "A call's wait for its turn and its key.", _SECONDS
        )
        self.key_load_seconds = self._histogram(
            "key_load_seconds", "Reading a key and expanding it.", _SECONDS
        )
        self._batch_calls = self._histogram("batch_calls", "The calls in a batch.", _CALLS)
        self._rotations = self._counter("blind_rotations", "Digits bootstrapped.")
        self._expansions = self._counter("expansions", "Fresh digits expanded.")

    def gauge(self, name: str, meaning: str, read: Callable[[], float]) -> None:
        Gauge(f"scytale_{name}", meaning, registry=self.registry).set_function(read)

    def count_batch(self, evaluator: _runtime.Evaluator, calls: int) -> None:
        self._batch_calls.observe(calls)
        self._rotations.inc(evaluator.blind_rotations)
        self._expansions.inc(evaluator.expansions)

    def _counter(self, name: str, meaning: str, *labels: str) -> Counter:
        return Counter(f"scytale_{name}", meaning, labels, registry=self.registry)

    def _histogram(
        self, name: str, meaning: str, buckets: tuple[float, ...], *labels: str
    ) -> Histogram:
        return Histogram(
            f"scytale_{name}", meaning, labels, registry=self.registry, buckets=buckets
        )
