"""The runtime: loads program files and runs them, simulated or encrypted.

Arguments and results are flat: one sequence for each port, in row-major order,
with one element for a scalar. An integer goes in as any value in its width's
signed or unsigned range, and comes out as its unsigned bit pattern.

Every slow call releases the GIL.
"""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal, Protocol, TypeVar, final, type_check_only

__all__ = [
    "Auditor",
    "BatchReader",
    "Bundle",
    "CallNoise",
    "Check",
    "CheckFailed",
    "Ciphertext",
    "ClientKey",
    "Cores",
    "DamagedFile",
    "Error",
    "Evaluator",
    "Interface",
    "Internal",
    "KeyIdentity",
    "Parameters",
    "Part",
    "PartialFile",
    "Port",
    "Program",
    "PublicArray",
    "PublicKey",
    "ServerKey",
    "SiteNoise",
    "Type",
    "WrongKey",
    "check_security",
    "credential",
    "file_kind",
    "read_program_file",
    "server_key_bytes",
    "server_key_header",
]

def file_kind(path: str | Path) -> tuple[str, int] | None:
    """The kind and the version that a regular file claims to have."""

def read_program_file(path: str | Path) -> bytes:
    """Refuses a file that is not sound before it is in memory, as every `load` does."""

def check_security(parameters: Parameters) -> None:
    """Refuses a set with less than 128 bits of security."""

def credential(key: ClientKey, host: str) -> str:
    """The secret under which the server at `host` keeps this client's server key."""

def server_key_bytes(parameters: Parameters) -> tuple[int, int]:
    """Bounds on the size of a server key's file, and on its memory once it is expanded."""

def server_key_header(start: bytes, file_bytes: int) -> bytes:
    """Checks the kind and the length of a file by its start, and gives its parameters' hash."""

_Result = TypeVar("_Result")

@final
class Cores:
    """A limit on the threads that compute at once, over the evaluators that share it."""

    def __new__(cls, count: int) -> Cores: ...
    def run(self, work: Callable[[], _Result]) -> _Result:
        """Waits for a core, and calls `work` on it."""

@final
class PartialFile:
    """A file that is being written, and that replaces `target` only on `commit`."""

    def __new__(cls, target: str | Path) -> PartialFile: ...
    def fileno(self) -> int: ...
    def commit(self) -> None: ...
    def close(self) -> None: ...

class Error(Exception):
    """Bad input, unless it is of a subclass."""

class WrongKey(Error):  # noqa: N818
    """A ciphertext or a program does not go with the key."""

class DamagedFile(Error):  # noqa: N818
    """A file is not whole and sound."""

class Internal(Error):  # noqa: N818
    """A bug in Scytale."""

class CheckFailed(Error):  # noqa: N818
    """A check failed. Its one argument is the `Check`."""

@final
class Check:
    """A place where a program's source would raise or abort. `str` describes its failure."""

    def __new__(
        cls, kind: str, message: str, file: str | None, line: int | None, detail: str | None
    ) -> Check: ...
    @property
    def kind(self) -> str: ...
    @property
    def message(self) -> str: ...
    @property
    def text(self) -> str:
        """Its detail where the program is at hand, and else its message."""

    @property
    def file(self) -> str | None: ...
    @property
    def line(self) -> int | None: ...

@final
class Parameters:
    """A validated parameter set."""

    @staticmethod
    def from_json(text: str) -> Parameters: ...
    @property
    def name(self) -> str: ...
    @property
    def content_hash(self) -> bytes: ...

@final
class Port:
    """One argument or result of a program."""

    @staticmethod
    def from_json(text: str) -> Port: ...
    def to_json(self) -> str:
        """Its fields, as the client crate names them. Those that are empty may be left out."""

    @property
    def name(self) -> str: ...
    @property
    def type(self) -> Type: ...
    @property
    def bounds(self) -> tuple[int, int]: ...
    @property
    def reads_signed(self) -> bool: ...

@final
class Type:
    """The type of a whole value. `str` gives it as a signature shows it."""

    @staticmethod
    def group(ports: Sequence[Port]) -> list[tuple[str, Type, int]]:
        """The name, the type and the number of ports of each value that the source declares."""

    @property
    def shape(self) -> list[int]: ...
    def to_json(self) -> str: ...
    def encode(
        self, name: str, depth: int, value: object, spelling: str | None = None
    ) -> tuple[list[list[int]], list[str]]:
        """Checks a value for the piece that `depth` indices select.

        Gives each port's elements, and a warning for each port in which a number was clipped.
        """

    def decode(self, name: str, ports: Sequence[Sequence[int]], unsigned: bool) -> Any:
        """A record is a list, fixed point its integer, and a date or an enum's member text."""

    def decode_to_json(self, name: str, ports: Sequence[Sequence[int]], unsigned: bool) -> str: ...

@final
class Program:
    """A validated program file."""

    @staticmethod
    def from_bytes(data: bytes) -> Program: ...
    @property
    def results(self) -> list[Port]: ...
    @property
    def interface(self) -> Interface: ...
    @property
    def public_checks(self) -> list[Check]:
        """Those that the server makes in the clear."""

    @property
    def secret_checks(self) -> list[Check]:
        """Those whose outcome only decryption shows."""

    @property
    def report(self) -> str:
        """The compiler's report, as JSON text."""

    def pack_rows(
        self, key: KeyIdentity, rows: Sequence[Sequence[Sequence[int | Ciphertext | PublicArray]]]
    ) -> bytes:
        """Calls' arguments, for `Evaluator.run_packed` in another process."""

    @staticmethod
    def unpack_rows(
        key: KeyIdentity, message: bytes
    ) -> list[list[list[int | Ciphertext | PublicArray]] | Check]: ...
    def predict(
        self,
        cores: int,
        costs: Mapping[str, float],
        arguments: Sequence[Sequence[int | PublicArray]],
        progress: Callable[[int], object] | None = None,
    ) -> tuple[float, int, int, int]:
        """The seconds, blind rotations, batches and expansions of a call, on a simulated clock.

        `costs` is the report's `cost_model`. Only the public `arguments` matter.
        """

@final
class PublicArray:
    """All elements of a public argument, which it stands for alone in their list.

    Each takes ⌈width/8⌉ little-endian bytes. An array never changes.
    """

    def __new__(cls, width: int, length: int) -> PublicArray:
        """Zeros, which take no memory."""

    def __len__(self) -> int: ...
    @property
    def width(self) -> int: ...
    def written(self, pieces: Sequence[tuple[int, bytes]]) -> PublicArray:
        """A copy with these bytes from these elements on. It shares all that is unchanged."""

    def read(self, start: int, stop: int) -> bytes: ...

@final
class Ciphertext:
    """An encrypted integer."""

    @property
    def width(self) -> int: ...
    @property
    def identity(self) -> KeyIdentity: ...
    @property
    def log2_variance(self) -> float:
        """A bound on its noise. A program that assumes less refreshes it first."""

    @property
    def is_fresh(self) -> bool:
        """Whether it is in the form of fresh bits, which need no bootstrap."""

    @property
    def has_selectors(self) -> bool: ...
    @property
    def has_status(self) -> bool:
        """Whether it depends on a call with secret checks, so that decrypting it may fail."""

@final
class KeyIdentity:
    """What a client key shares with its other keys and its ciphertexts."""

    @property
    def id(self) -> bytes: ...
    @property
    def parameters(self) -> Parameters: ...
    def batch_start(self, rows: int) -> bytes:
        """How a batch file starts. A ciphertext file for each row is to follow."""

    def check_owns(self, found: KeyIdentity) -> None: ...
    def check_serves(self, parameters: Parameters) -> None: ...

@final
class Part:
    """An argument or a result, or with an `index` a piece of one, whose type is `port`."""

    def __new__(
        cls, port: Port, index: Sequence[int], elements: Sequence[int | Ciphertext | PublicArray]
    ) -> Part: ...
    @property
    def port(self) -> Port: ...
    @property
    def piece(self) -> Port:
        """Its port, with a path that starts from the piece."""

    @property
    def index(self) -> list[int]: ...
    @property
    def elements(self) -> list[int | Ciphertext | PublicArray]: ...

@final
class SiteNoise:
    """The errors at one bootstrap instruction or one result, in one call."""

    @property
    def site(self) -> int:
        """The bootstrap's place in the program file, or the result's position."""

    @property
    def log2_failure(self) -> float:
        """As predicted, like `log2_variance`."""

    @property
    def log2_variance(self) -> float: ...
    @property
    def count(self) -> int: ...
    @property
    def mean_square(self) -> float: ...

@final
class CallNoise:
    """The noise of one call."""

    @property
    def digits(self) -> list[SiteNoise]:
        """As they reach their bootstraps. The prediction includes the switches."""

    @property
    def switched(self) -> list[SiteNoise]:
        """The same digits, as the blind rotation reads them."""

    @property
    def sums(self) -> list[SiteNoise]:
        """The digits of wide sums, as they are taken apart. The prediction has no switch."""

    @property
    def results(self) -> list[SiteNoise]: ...
    @property
    def digits_read(self) -> int:
        """Those that were bootstrapped or expanded."""

    @property
    def correct(self) -> bool:
        """Whether every result was that of a simulation."""

@final
class Auditor:
    """Measures real runs, under a throw-away key. No key or ciphertext enters or leaves it."""

    def __new__(cls, program: Program, threads: int | None = None) -> Auditor: ...
    def call(
        self,
        program: Program,
        arguments: Sequence[Sequence[int | PublicArray]],
        progress: Callable[[int], object],
        *,
        worst: float | None,
    ) -> CallNoise:
        """With `worst`, arguments are digits with that log2 variance, and equal digits are one
        ciphertext. `progress` is as for `Evaluator.evaluate`.
        """

@final
class Bundle:
    """The contents of a ciphertext file."""

    def __new__(
        cls, identity: KeyIdentity, parts: Sequence[Part], *, holds_results: bool
    ) -> Bundle: ...
    @staticmethod
    def from_bytes(data: bytes) -> Bundle: ...
    @staticmethod
    def load(path: str | Path) -> Bundle: ...
    def to_bytes(self) -> bytes: ...
    def save(self, path: str | Path, overwrite: bool) -> None: ...
    @property
    def identity(self) -> KeyIdentity: ...
    @property
    def holds_results(self) -> bool: ...
    @staticmethod
    def of_failure(identity: KeyIdentity, check: Check) -> Bundle:
        """What stands for the results of a call that failed in the clear."""

    @property
    def failure(self) -> Check | None: ...
    def to_bytes_with_locations(self) -> bytes:
        """With the file and line of each check, for the server's own storage."""

    @property
    def parts(self) -> list[Part]: ...
    def compressed(self, key: ServerKey) -> Bundle: ...

@final
class BatchReader:
    """Reads a batch file a row at a time."""

    def __new__(cls, path: str | Path) -> BatchReader: ...
    @property
    def identity(self) -> KeyIdentity: ...
    @property
    def rows(self) -> int: ...
    def read_row(self) -> Bundle | None: ...

@final
class Interface:
    """The contents of a signature file."""

    @staticmethod
    def from_bytes(data: bytes) -> Interface: ...
    @staticmethod
    def load(path: str | Path) -> Interface: ...
    def to_bytes(self) -> bytes: ...
    def save(self, path: str | Path, overwrite: bool) -> None: ...
    @property
    def name(self) -> str: ...
    @property
    def arguments(self) -> list[Port]: ...
    @property
    def results(self) -> list[Port]: ...
    @property
    def parameters(self) -> Parameters: ...
    def join(
        self, bundles: Sequence[tuple[str, Bundle]], own: Sequence[Part]
    ) -> list[list[int | Ciphertext | PublicArray]]:
        """One call's arguments, from the server's own parts and from named bundles."""

@final
class ServerKey:
    """All that evaluation needs. It cannot decrypt."""

    def pack(self) -> bytes:
        """For `unpack` in another process. Unlike `to_bytes`, it takes a simulation's key too."""

    @staticmethod
    def unpack(message: bytes) -> ServerKey: ...
    @staticmethod
    def from_bytes(data: bytes) -> ServerKey: ...
    @staticmethod
    def load(path: str | Path) -> ServerKey: ...
    def to_bytes(self) -> bytes: ...
    def save(self, path: str | Path, overwrite: bool) -> None: ...
    @property
    def identity(self) -> KeyIdentity: ...

@final
class PublicKey:
    """Lets anyone encrypt for a client key."""

    @staticmethod
    def from_bytes(data: bytes) -> PublicKey: ...
    @staticmethod
    def load(path: str | Path) -> PublicKey: ...
    def to_bytes(self) -> bytes: ...
    def save(self, path: str | Path, overwrite: bool) -> None: ...
    @property
    def identity(self) -> KeyIdentity: ...
    def encrypt(
        self,
        ports: Sequence[tuple[Sequence[int], int]],
        form: Literal["fresh", "digits", "selectors"] = ...,
    ) -> list[list[Ciphertext]]:
        """As `ClientKey.encrypt`, but it cannot make selectors."""

@final
class ClientKey:
    """The secret key. It serves every program on its parameter set."""

    @staticmethod
    def generate(parameters: Parameters, allow_insecure: bool = False) -> ClientKey: ...
    @staticmethod
    def simulated(parameters: Parameters) -> ClientKey:
        """A stand-in that hides nothing and selects the clear back end."""

    def server_key(self) -> ServerKey:
        """Makes a server key. This takes seconds, so keep it."""

    def encrypt(
        self,
        ports: Sequence[tuple[Sequence[int], int]],
        form: Literal["fresh", "digits", "selectors"] = ...,
    ) -> list[list[Ciphertext]]:
        """Each port is its elements and their width. All share masks."""

    def public_key(self) -> PublicKey: ...
    @staticmethod
    def from_bytes(data: bytes) -> ClientKey: ...
    @staticmethod
    def load(path: str | Path) -> ClientKey: ...
    def to_bytes(self) -> bytes: ...
    def save(self, path: str | Path, overwrite: bool) -> None: ...
    @property
    def identity(self) -> KeyIdentity: ...
    def decrypt(self, values: Sequence[Ciphertext]) -> list[int]:
        """Raises `CheckFailed` if a value's status says so."""

@type_check_only
class _Transport(Protocol):
    """Carries pieces of a circuit to workers, and their replies back."""

    def size(self) -> tuple[int, int]:
        """How many workers there are now, and the threads of each."""

    def send(self, ticket: int, piece: bytes, /) -> None: ...
    def receive(self, patience: float, /) -> tuple[int, bytes] | None: ...

@final
class Evaluator:
    """Runs programs on a server key. Its counts add up over all its calls."""

    def __new__(
        cls,
        key: ServerKey,
        threads: int | None = None,
        *,
        sanitize: bool = False,
        cores: Cores | None = None,
        memory: tuple[int, int] | None = None,
    ) -> Evaluator:
        """`threads` defaults to every core, and to one for a simulation.

        `memory` caps the bytes of a run's lookahead, and those of its kept selectors.
        """

    def evaluate(
        self,
        program: Program,
        rows: Sequence[Sequence[Sequence[int | Ciphertext | PublicArray]]],
        progress: Callable[[int], object] | None = None,
    ) -> list[list[list[int | Ciphertext | PublicArray]] | Check]:
        """Calls the program once a row; the rows share batches.

        `rows[row][argument][element]` is a Ciphertext for a secret argument and
        an int for a public one, and results likewise; a row that fails a check
        in the clear gives that `Check`. `progress` is called on
        this thread, up to ten times a second, with the digits that this call
        has bootstrapped or expanded. Ctrl-C, or an exception from `progress`, stops
        the evaluation and is raised here.
        """

    def spread(
        self,
        program: Program,
        rows: Sequence[Sequence[Sequence[int | Ciphertext | PublicArray]]],
        transport: _Transport,
        costs: Mapping[str, float],
        progress: Callable[[int], object] | None = None,
    ) -> list[list[list[int | Ciphertext | PublicArray]] | Check]:
        """As `evaluate`, but cuts the calls into pieces for a cluster."""

    def run_piece(self, piece: bytes, progress: Callable[[int], object] | None = None) -> bytes:
        """A worker's reply to a piece from `spread`."""

    def run_packed(
        self, program: Program, rows: bytes, progress: Callable[[int], object] | None = None
    ) -> bytes:
        """As `evaluate`, from `Program.pack_rows` and for `unpack_rows`."""

    @property
    def threads(self) -> int: ...
    @property
    def evaluate_seconds(self) -> float: ...
    @property
    def blind_rotations(self) -> int: ...
    @property
    def expansions(self) -> int: ...
    @property
    def external_products(self) -> int: ...
