"""The three keys, and the evaluator that puts a server key to work.

Keys belong to a parameter set, and serve every program compiled for it.
"""

import dataclasses
import datetime
import enum
from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Generic, TypeVar, cast

from scytale import _runtime
from scytale.client.ciphertexts import Ciphertexts
from scytale.client.encrypted import Encrypted, decode
from scytale.parameters import parameter_file
from scytale.support import files
from scytale.support.errors import CheckError, InputError, reporting
from scytale.values.signature import Port, Results, group, nest

if TYPE_CHECKING:
    from distributed import Client
    from typing_extensions import Self

_Native = TypeVar("_Native", _runtime.ClientKey, _runtime.PublicKey, _runtime.ServerKey)


class _Key(Generic[_Native]):
    _NATIVE: ClassVar[Any]

    def __init__(self, native: _Native) -> None:
        self.native: _Native = native

    @classmethod
    def load(cls, path: str | Path) -> "Self":
        with reporting(path):
            return cls(cls._NATIVE.load(path))

    @classmethod
    def from_bytes(cls, data: bytes) -> "Self":
        with reporting():
            return cls(cls._NATIVE.from_bytes(data))

    def save(self, path: str | Path, *, overwrite: bool = False) -> None:
        """Writes the file whole or not at all. Only its owner may read a client key."""
        with reporting(path):
            self.native.save(path, overwrite)

    def to_bytes(self) -> bytes:
        """The contents of its file. Python cannot wipe them, so prefer `save` for a client key."""
        with reporting():
            return self.native.to_bytes()

    @property
    def key_id(self) -> str:
        """What a client key shares with its other keys and its ciphertexts. It is no secret."""
        return self.native.identity.id.hex()

    @property
    def parameters(self) -> _runtime.Parameters:
        return self.native.identity.parameters

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.key_id} ({self.parameters.name})>"


class PublicKey(_Key[_runtime.PublicKey]):
    """Lets anyone encrypt for a client key. It cannot decrypt."""

    _NATIVE = _runtime.PublicKey


class ServerKey(_Key[_runtime.ServerKey]):
    """All that evaluation needs. It cannot decrypt.

    Its first call expands it, so load it once and keep it. Threads may share it. Where a call
    takes this key it also takes an `Evaluator`, which says where and how to evaluate.
    """

    _NATIVE = _runtime.ServerKey

    @cached_property
    def evaluator(self) -> "Evaluator":
        """The one for calls that are given the bare key."""
        # A twin, since a cycle of references would keep the expanded key in memory for long.
        return Evaluator(ServerKey(self.native))

    def with_threads(self, threads: int | None) -> "Evaluator":
        return Evaluator(self, threads=threads)

    def with_cluster(self, client: "Client | None") -> "Evaluator":
        return Evaluator(self, cluster=client)

    def with_sanitizing(self, enabled: bool = True) -> "Evaluator":
        return Evaluator(self, sanitize=enabled)

    def report(self) -> dict[str, Any]:
        """What the calls that were given the bare key took."""
        return self.evaluator.report()

    def compress(self, results: Any) -> Ciphertexts:
        """Packs what `evaluate` returned for download. It decrypts, and goes back in, as before."""
        if isinstance(results, CheckError):
            results = Ciphertexts.of_row(results)
        elif not isinstance(results, Ciphertexts):
            results = Ciphertexts.of_results(self.native.identity, results)
        with reporting():
            return Ciphertexts(results.bundle.compressed(self.native))


@dataclass
class ClusterCounts:
    """What a cluster's workers have finished. The work of a job that was lost is unknown."""

    seconds: float = 0.0
    rotations_by_worker: dict[str, int] = field(default_factory=dict)
    expansions: int = 0
    external_products: int = 0
    threads: int = 0
    key_bytes: int = 0
    bytes_moved: int = 0
    """Jobs and their replies."""

    @property
    def blind_rotations(self) -> int:
        return sum(list(self.rotations_by_worker.values()))

    @property
    def digits_read(self) -> int:
        return self.blind_rotations + self.expansions


@dataclass(frozen=True, eq=False)
class Evaluator:
    """A server key at work: where its calls run, and what they have taken.

    It also has the key's own methods, such as `compress`.
    """

    key: ServerKey
    _: KW_ONLY
    threads: int | None = None
    """By default, one for each core. On a cluster, each worker's."""
    cluster: "Client | None" = None
    """A Dask client, whose workers then evaluate."""
    sanitize: bool = False
    """Bootstraps every result, so that its noise says nothing of the server's values."""
    cluster_counts: ClusterCounts = field(default_factory=ClusterCounts, init=False, repr=False)

    def __post_init__(self) -> None:
        if not isinstance(self.key, ServerKey):
            raise InputError(f"evaluating takes a ServerKey, not {type(self.key).__name__}")

    def with_threads(self, threads: int | None) -> "Evaluator":
        return replace(self, threads=threads)

    def with_cluster(self, client: "Client | None") -> "Evaluator":
        return replace(self, cluster=client)

    def with_sanitizing(self, enabled: bool = True) -> "Evaluator":
        return replace(self, sanitize=enabled)

    @cached_property
    def native(self) -> _runtime.Evaluator:
        """What evaluates on this machine. Its first use expands the key."""
        with reporting():
            return _runtime.Evaluator(self.key.native, self.threads, sanitize=self.sanitize)

    def report(self) -> dict[str, Any]:
        """What all calls so far took, as `--report` writes it."""
        if self.cluster is None:
            names = ("blind_rotations", "expansions", "external_products", "threads")
            return {name: getattr(self.native, name) for name in ("evaluate_seconds", *names)}
        counts = self.cluster_counts
        return {
            "evaluate_seconds": counts.seconds,
            "blind_rotations": counts.blind_rotations,
            "expansions": counts.expansions,
            "external_products": counts.external_products,
            "threads": counts.threads,
            "blind_rotations_per_worker": list(counts.rotations_by_worker.values()),
            "bytes_moved": counts.bytes_moved,
            "key_bytes_sent": counts.key_bytes,
        }

    def __getattr__(self, name: str) -> Any:
        if name not in ("compress", "key_id", "parameters", "save", "to_bytes"):
            raise AttributeError(f"'Evaluator' object has no attribute {name!r}")
        return getattr(self.key, name)


class ClientKey(_Key[_runtime.ClientKey]):
    """The secret key. It is wiped when dropped, and is never printed or pickled."""

    _NATIVE = _runtime.ClientKey
    _server_key: ServerKey | None = None

    @classmethod
    def generate(
        cls,
        params: str | Path | _runtime.Parameters = "default",
        *,
        allow_insecure_parameters: bool = False,
    ) -> "ClientKey":
        """`params` is a set's name, its file, or a program's `parameters`."""
        if not isinstance(params, _runtime.Parameters):
            params = _read_parameters(params)
        with reporting():
            return cls(_runtime.ClientKey.generate(params, allow_insecure_parameters))

    def server_key(self) -> ServerKey:
        """The first call takes seconds, and later ones give the same key."""
        if self._server_key is None:
            with reporting():
                self._server_key = ServerKey(self.native.server_key())
        return self._server_key

    def public_key(self) -> PublicKey:
        with reporting():
            return PublicKey(self.native.public_key())

    def decrypt(self, value: Any, *, unsigned: bool = False) -> Any:
        """Gives an int for an integer, a NumPy array for a tensor, and other types as themselves.

        It takes whatever `evaluate` or `encrypt` returns, and keeps its structure. It raises a
        `CheckError` if the call failed a check, or an earlier call whose results that one took.
        """
        if isinstance(value, CheckError):
            raise value
        if isinstance(value, Ciphertexts):
            self._check_owns(value)
            value = value.unpack()
        if isinstance(value, Encrypted):
            with reporting():
                plain = [self.native.decrypt(x) if port.secret else x for port, x in value.shares]
            return decode(value.port, plain, unsigned=unsigned)
        if hasattr(value, "_fields"):
            return value._make(self.decrypt(item, unsigned=unsigned) for item in value)
        if isinstance(value, Mapping):
            return {name: self.decrypt(item, unsigned=unsigned) for name, item in value.items()}
        if isinstance(value, tuple | list):
            items = [self.decrypt(item, unsigned=unsigned) for item in value]
            return tuple(items) if isinstance(value, tuple) else items
        if _is_public_result(value):
            return value
        raise InputError(f"cannot decrypt a {type(value).__name__}")

    def decrypt_to_lists(
        self, ciphertexts: Ciphertexts | CheckError, *, unsigned: bool = False
    ) -> Results:
        """Each value of a file, in order. An array of integers is nested lists."""
        ciphertexts = Ciphertexts.of_row(ciphertexts)
        self._check_owns(ciphertexts)
        if failure := ciphertexts.failure:
            raise failure
        ports, patterns = [], []
        for part in ciphertexts.bundle.parts:
            port, elements = Port.from_runtime(part.piece), cast(list[Any], part.elements)
            ports.append(port)
            with reporting():
                patterns.append(self.native.decrypt(elements) if port.secret else elements)
        return nest(group(ports), patterns, unsigned=unsigned)

    def _check_owns(self, ciphertexts: Ciphertexts) -> None:
        with reporting(ciphertexts.origin):
            self.native.identity.check_owns(ciphertexts.bundle.identity)


def _is_public_result(value: Any) -> bool:
    is_number = hasattr(value, "__index__") or hasattr(value, "__float__")
    is_record = dataclasses.is_dataclass(value)
    return is_number or is_record or isinstance(value, datetime.date | enum.Enum | str | bytes)


def _read_parameters(choice: str | Path) -> _runtime.Parameters:
    if choice == "auto":
        raise InputError(
            "'auto' depends on the program; give the set that `scytale info` shows for it"
        )
    text = files.read_text(parameter_file(choice))
    with reporting(choice):
        return _runtime.Parameters.from_json(text)
