"""The OpenAPI description of the routes."""

from typing import Any

from scytale.client.protocol import CREDENTIAL_HEADER, FILE_TYPE
from scytale.serving.refusals import Cause
from scytale.support.version import __version__

_Json = dict[str, Any]

_TEXT = {"type": "string"}
_FILE = {FILE_TYPE: {"schema": {"type": "string", "format": "binary"}}}
_NAME = {
    "name": "name",
    "in": "path",
    "required": True,
    "description": "The program's file name, less its extension.",
    "schema": _TEXT,
}
_CREDENTIAL = {
    "name": CREDENTIAL_HEADER,
    "in": "header",
    "required": True,
    "description": "The client's secret, under which its server key is stored.",
    "schema": {"type": "string", "pattern": "^[0-9a-fA-F]{64}$"},
}
_DEADLINE = {
    "name": "deadline",
    "in": "query",
    "description": "Seconds, if fewer than the server allows.",
    "schema": {"type": "number", "exclusiveMinimum": 0},
}

_ANY = (Cause.FOREIGN_ORIGIN, Cause.INTERNAL)
_GUARDED = (Cause.UNAUTHORIZED, Cause.STOPPING)
_KEYED = (*_GUARDED, Cause.BAD_REQUEST, Cause.NO_KEY)
_WITH_BODY = (
    *_GUARDED,
    Cause.BAD_REQUEST,
    Cause.DAMAGED_FILE,
    Cause.WRONG_KEY,
    Cause.TOO_SLOW,
    Cause.LENGTH_REQUIRED,
    Cause.TOO_LARGE,
)
_OF_CALL = (
    Cause.NOT_FOUND,
    Cause.NO_KEY,
    Cause.CALL_FAILED,
    Cause.TOO_MANY_CALLS,
    Cause.QUEUE_FULL,
    Cause.DEADLINE,
    Cause.OUT_OF_MEMORY,
)


def description() -> _Json:
    programs = {"type": "array", "items": _object(name=_TEXT, signature=_TEXT, parameters=_TEXT)}
    paths = {
        "/health": {
            "get": _operation(
                "health",
                "Whether the server takes calls.",
                {"200": _reply("It does.", _json(_object(status=_TEXT)))},
                (Cause.STOPPING,),
            )
        },
        "/metrics": {
            "get": _operation(
                "metrics",
                "Metrics for Prometheus.",
                {"200": _reply("Its text format.", {"text/plain": {"schema": _TEXT}})},
                (Cause.UNAUTHORIZED,),
            )
        },
        "/openapi.json": {
            "get": _operation(
                "describe", "This description.", {"200": _reply("OpenAPI.", _json(_object()))}, ()
            )
        },
        "/programs": {
            "get": _operation(
                "listPrograms",
                "The programs that may be called.",
                {"200": _reply("Each with its signature.", _json(_object(programs=programs)))},
                _GUARDED,
            )
        },
        "/programs/{name}/signature": {
            "get": _operation(
                "getSignature",
                "What a client encrypts by.",
                {"200": _reply("A signature file, with the parameter set.", _FILE)},
                (*_GUARDED, Cause.NOT_FOUND),
                _NAME,
            )
        },
        "/programs/{name}/calls": {
            "post": _operation(
                "call",
                "Evaluates one call. Closing the connection cancels it.",
                {"200": _reply("A ciphertext file of the results, or of a failed check.", _FILE)},
                (*_WITH_BODY, *_OF_CALL),
                _NAME,
                _CREDENTIAL,
                _DEADLINE,
                body="A ciphertext file of all secret arguments.",
            )
        },
        "/key": {
            "get": _operation(
                "hasKey",
                "Whether the client's server key is stored.",
                {"204": _reply("It is.")},
                _KEYED,
                _CREDENTIAL,
            ),
            "put": _operation(
                "uploadKey",
                "Stores the client's server key.",
                {"201": _reply("It is on disk.")},
                (*_WITH_BODY, Cause.KEY_EXISTS, Cause.DISK_FULL),
                _CREDENTIAL,
                body="A server key's file.",
            ),
            "delete": _operation(
                "deleteKey",
                "Removes the client's server key.",
                {"204": _reply("It is gone.")},
                _KEYED,
                _CREDENTIAL,
            ),
        },
    }
    codes = {"type": "string", "enum": [cause.code for cause in Cause]}
    return {
        "openapi": "3.1.0",
        "info": {
            "title": "Scytale",
            "version": __version__,
            "description": "Evaluates programs on encrypted arguments.",
        },
        "paths": paths,
        "components": {
            "schemas": {"Refusal": _object(code=codes, error=_TEXT)},
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
        },
    }


def _operation(
    name: str,
    summary: str,
    replies: _Json,
    causes: tuple[Cause, ...],
    *parameters: _Json,
    body: str | None = None,
) -> _Json:
    meanings: dict[str, list[str]] = {}
    for cause in Cause:
        if cause in (*_ANY, *causes):
            meanings.setdefault(str(cause.status), []).append(f"`{cause.code}`: {cause.meaning}")
    refusal = _json({"$ref": "#/components/schemas/Refusal"})
    refusals = {status: _reply(" ".join(texts), refusal) for status, texts in meanings.items()}
    operation: _Json = {
        "operationId": name,
        "summary": summary,
        "parameters": list(parameters),
        # A server on loopback may have no token.
        "security": [{"token": []}, {}] if Cause.UNAUTHORIZED in causes else [],
        "responses": replies | refusals,
    }
    if body:
        operation["requestBody"] = _reply(body, _FILE) | {"required": True}
    return operation


def _reply(meaning: str, content: _Json | None = None) -> _Json:
    return {"description": meaning} | ({"content": content} if content else {})


def _json(schema: _Json) -> _Json:
    return {"application/json": {"schema": schema}}


def _object(**properties: _Json) -> _Json:
    return {"type": "object", "properties": properties, "required": list(properties)}
