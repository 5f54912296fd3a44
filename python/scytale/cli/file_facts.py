"""What `scytale info` says of signatures, keys and ciphertexts."""

import dataclasses
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from scytale import _runtime
from scytale.client.batch_file import BatchFile
from scytale.client.ciphertexts import Ciphertexts
from scytale.client.interface import Interface
from scytale.client.keys import ClientKey, PublicKey, ServerKey
from scytale.values.signature import Port, label

Facts = tuple[dict[str, Any], list[tuple[str, str]]]
"""For JSON, and as labelled lines for people."""


def _of_parameters(parameters: _runtime.Parameters) -> Facts:
    facts = {"params": parameters.name, "params_hash": parameters.content_hash.hex()}
    return facts, [("parameters", parameters.name)]


def _of_identity(identity: _runtime.KeyIdentity) -> Facts:
    facts, lines = _of_parameters(identity.parameters)
    return facts | {"key_id": identity.id.hex()}, [*lines, ("key", identity.id.hex())]


def _of_port(port: Port) -> dict[str, Any]:
    """Only a port that has them lists its path, its records and its encoding."""
    facts = dataclasses.asdict(port) | {"encoding": port.encoding and port.encoding.to_fields()}
    optional = ("path", "records", "encoding")
    return {name: value for name, value in facts.items() if value or name not in optional}


def _of_signature(path: Path) -> Facts:
    interface = Interface.load(path)
    facts, lines = _of_parameters(interface.parameters)
    facts |= {
        "name": interface.signature.name,
        "arguments": list(map(_of_port, interface.signature.arguments)),
        "results": list(map(_of_port, interface.signature.results)),
    }
    lines.append(("function", str(interface.signature)))
    if names := interface.signature.result_names:
        lines.append(("results", ", ".join(names)))
    return facts, lines


def _of_key(kind: type[ClientKey | PublicKey | ServerKey], path: Path) -> Facts:
    return _of_identity(kind.load(path).native.identity)


def _of_ciphertexts(path: Path) -> Facts:
    return _of_bundle(Ciphertexts.load(path).bundle)


def _of_batch(path: Path) -> Facts:
    """The values are those of the last row that has any."""
    batch, shown, failed = BatchFile(path), None, 0
    for row in batch:
        failed += row.failure is not None
        if shown is None or row.failure is None:
            shown = row
    assert shown is not None, "a batch has at least one row"
    facts, lines = _of_bundle(shown.bundle)
    rows = f"{batch.rows:,}" + (f", of which {failed:,} failed in the clear" if failed else "")
    return facts | {"rows": batch.rows, "failed_rows": failed}, [("rows", rows), *lines]


def _of_bundle(bundle: _runtime.Bundle) -> Facts:
    facts, lines = _of_identity(bundle.identity)
    facts |= {"holds": "results" if bundle.holds_results else "arguments", "values": []}
    lines.append(("holds", facts["holds"]))
    if bundle.failure:
        facts["error"] = str(bundle.failure)
        lines.append(("error", facts["error"]))
    for part in bundle.parts:
        port = Port.from_runtime(part.port)
        secrets = [element for element in part.elements if isinstance(element, _runtime.Ciphertext)]
        noise = max((secret.log2_variance for secret in secrets), default=None)
        selectors = any(secret.has_selectors for secret in secrets)
        fresh = any(secret.is_fresh for secret in secrets)
        extras = {
            "index": part.index,
            "log2_variance": noise,
            "fresh": fresh,
            "selectors": selectors,
        }
        status = any(secret.has_status for secret in secrets)
        facts["values"].append(_of_port(port) | extras | {"status": status})
        notes = "" if noise is None else f", noise variance up to 2^{noise:.1f}"
        notes += ", as fresh bits" if fresh else ""
        notes += ", with selectors" if selectors else ""
        notes += ", with a status" if status else ""
        lines.append((label(port.name, part.index), port.describe_type() + notes))
    return facts, lines


READERS: dict[str, Callable[[Path], Facts]] = {
    "signature": _of_signature,
    "client key": partial(_of_key, ClientKey),
    "public key": partial(_of_key, PublicKey),
    "server key": partial(_of_key, ServerKey),
    "ciphertext": _of_ciphertexts,
    "batch": _of_batch,
}
"""By the kind of file. Each checks the whole file."""
