"""Scytale's side of the protocol in `server.py`: `python -m` this, with a parameter set."""

import json
import sys
from pathlib import Path
from typing import Any

from benchmarks import workloads
from scytale import ClientKey, Program


def _answer(client: ClientKey, job: dict[str, Any]) -> dict[str, Any]:
    program = Program.load(job["program"])
    encrypt = {
        "fresh": program.encrypt,
        "digits": program.encrypt_digits,
        "selectors": program.encrypt_selectors,
    }[job["form"]]
    is_workload = job["family"] == workloads.FAMILY
    values = job["arguments"]
    values = workloads.draw(Path(job["source"]), *values) if is_workload else values
    given = list(zip(program.signature.parameters, values, strict=True))
    arguments = encrypt(client, *(value for each, value in given if each.secret))
    public = [(each.name, value) for each, value in given if not each.secret]
    server = client.server_key().with_threads(job["threads"])
    (results,) = program.evaluate_calls(server, [([arguments], public)])
    report = server.report()
    return {
        "words": workloads.to_words(client.decrypt_to_lists(results, unsigned=not is_workload)),
        "seconds": report["evaluate_seconds"],
        "blind_rotations": report["blind_rotations"],
        "external_products": report["external_products"],
    }


def main(parameters: str) -> None:
    client = ClientKey.generate(parameters)
    # Expands the key, which would else be part of the first job.
    client.server_key().report()
    print(json.dumps({"key_bytes": len(client.server_key().to_bytes())}), flush=True)
    for line in sys.stdin:
        print(json.dumps(_answer(client, json.loads(line))), flush=True)


if __name__ == "__main__":
    main(sys.argv[1])
