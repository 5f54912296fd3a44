"""The runtime: loads program files and runs them, simulated or encrypted.

Arguments and results are flat: one sequence for each port, in row-major order,
with one element for a scalar. An integer goes in as any value in its width's
signed or unsigned range, and comes out as its unsigned bit pattern.

Every slow call releases the GIL.
"""

from collections.abc import Callable, Sequence
from typing import Literal, final

__all__ = [
    "Ciphertext",
    "ClientKey",
    "Error",
    "Evaluator",
    "Parameters",
    "Port",
    "Program",
    "ServerKey",
]

class Error(Exception):
    """A bad file, key or value, or a failure while running."""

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

    @property
    def name(self) -> str: ...
    @property
    def width(self) -> int: ...
    @property
    def signedness(self) -> Literal["signless", "signed", "unsigned"]: ...
    @property
    def shape(self) -> list[int]:
        """Empty for a scalar."""

    @property
    def secret(self) -> bool: ...

@final
class Program:
    """A validated program file."""

    @staticmethod
    def from_bytes(data: bytes) -> Program: ...
    @property
    def name(self) -> str: ...
    @property
    def arguments(self) -> list[Port]: ...
    @property
    def results(self) -> list[Port]: ...
    @property
    def parameters(self) -> Parameters: ...
    @property
    def report(self) -> str:
        """The compiler's report, as JSON text."""

@final
class Ciphertext:
    """An encrypted integer."""

    @property
    def width(self) -> int: ...

@final
class ServerKey:
    """All that evaluation needs. It cannot decrypt."""

@final
class ClientKey:
    """The secret key. It serves every program on its parameter set."""

    @staticmethod
    def generate(parameters: Parameters) -> ClientKey: ...
    @staticmethod
    def simulated(parameters: Parameters) -> ClientKey:
        """A stand-in that hides nothing and selects the clear back end."""

    def server_key(self) -> ServerKey:
        """Makes a server key. This takes seconds, so keep it."""

    def encrypt(self, values: Sequence[int], width: int) -> list[Ciphertext]: ...
    def decrypt(self, values: Sequence[Ciphertext]) -> list[int]: ...

@final
class Evaluator:
    """Runs programs on a server key. Its counts add up over all its calls."""

    def __new__(cls, key: ServerKey, threads: int | None = None) -> Evaluator:
        """`threads` defaults to every core, and to one for a simulation."""

    def evaluate(
        self,
        program: Program,
        rows: Sequence[Sequence[Sequence[int | Ciphertext]]],
        progress: Callable[[int], object] | None = None,
    ) -> list[list[list[int | Ciphertext]]]:
        """Calls the program once a row; the rows share batches.

        `rows[row][argument][element]` is a Ciphertext for a secret argument and
        an int for a public one, and results likewise. `progress` is called on
        this thread, up to ten times a second, with the blind rotations that
        this call has finished. Ctrl-C, or an exception from `progress`, stops
        the evaluation and is raised here.
        """

    @property
    def threads(self) -> int: ...
    @property
    def evaluate_seconds(self) -> float: ...
    @property
    def blind_rotations(self) -> int: ...
    @property
    def external_products(self) -> int: ...
