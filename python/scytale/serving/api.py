"""The routes of the server."""

import asyncio
import math
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from pathlib import Path

from aiohttp import hdrs, web
from aiohttp.typedefs import Handler
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from scytale.client.protocol import FILE_TYPE
from scytale.serving import guards, log, memory, openapi
from scytale.serving.key_store import HEADER_BYTES, KeyStore, StoredKey, no_key
from scytale.serving.metrics import Metrics
from scytale.serving.programs import ServedProgram
from scytale.serving.refusals import Cause, RefusalError, contained
from scytale.serving.scheduler import Call, Lane, Scheduler
from scytale.serving.settings import Access, Limits
from scytale.support.errors import abridge

_PAGE = Path(__file__).parent / "page"
_PAGE_TYPES = {
    ".css": "text/css",
    ".html": "text/html",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
    ".wasm": "application/wasm",
}
# An upload holds its room on the disk, so it may not trickle for ever.
_UPLOAD_SECONDS = 1800
_OWNER_DIGITS_IN_LOG = 12


class Api:
    def __init__(
        self,
        programs: Sequence[ServedProgram],
        access: Access,
        limits: Limits,
        key_folder: Path,
        *,
        sanitize: bool,
    ) -> None:
        self._programs = {program.name: program for program in programs}
        self._access = access
        self._limits = limits
        self._budget = memory.divide(limits, programs)
        hashes = {each.program.parameters.content_hash for each in programs}
        self._store = KeyStore(key_folder, limits.key_disk, hashes)
        self._metrics = Metrics()
        self.scheduler = Scheduler(self._store, limits, self._budget, self._metrics, sanitize)
        # One, since checking an upload takes a few times its size in memory.
        self._upload_checker = ThreadPoolExecutor(1, "scytale-upload")
        self.is_stopping = False
        self._add_gauges()

    def application(self) -> web.Application:
        application = web.Application(middlewares=[self._guard])
        application.on_response_prepare.append(self._add_headers)
        application.add_routes(
            [
                web.get("/health", self._health),
                web.get("/metrics", self._show_metrics),
                web.get("/openapi.json", self._describe),
                web.get("/programs", self._list_programs),
                # The default pattern would refuse a name with braces.
                web.get("/programs/{name:[^/]+}/signature", self._signature),
                web.post("/programs/{name:[^/]+}/calls", self._call),
                web.get("/key", self._show_key),
                web.put("/key", self._upload_key),
                web.delete("/key", self._delete_key),
            ]
        )
        files = {
            f"/{file.relative_to(_PAGE)}": file
            for file in _PAGE.rglob("*")
            if file.suffix in _PAGE_TYPES
        }
        for path, file in (files | {"/": _PAGE / "index.html"}).items():
            application.router.add_get(path, _page_handler(file))
        return application

    @web.middleware
    async def _guard(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        try:
            guards.check_origin(request, self._access)
            if request.method == hdrs.METH_OPTIONS:
                return web.Response(status=204)
            return await handler(request)
        except web.HTTPNotFound:
            refusal = RefusalError(Cause.NOT_FOUND, f"there is no {abridge(request.path)!r}")
        except web.HTTPMethodNotAllowed as error:
            methods = ", ".join(sorted(error.allowed_methods))
            response = _refuse(RefusalError(Cause.WRONG_METHOD, f"this path takes only {methods}"))
            response.headers[hdrs.ALLOW] = methods
            return response
        except ConnectionError:
            raise
        except Exception as error:
            refusal = log.as_refusal(error)
        return _refuse(refusal)

    async def _add_headers(self, request: web.Request, response: web.StreamResponse) -> None:
        response.headers.update(guards.reply_headers(request, self._access))

    def _admit(self, request: web.Request) -> None:
        guards.check_token(request, self._access)
        self._check_running()

    def _check_running(self) -> None:
        if self.is_stopping:
            raise RefusalError(Cause.STOPPING, "the server is shutting down")

    async def _health(self, _: web.Request) -> web.Response:
        self._check_running()
        return web.json_response({"status": "ok"})

    async def _describe(self, _: web.Request) -> web.Response:
        return web.json_response(openapi.description())

    async def _show_metrics(self, request: web.Request) -> web.Response:
        guards.check_token(request, self._access)
        text = generate_latest(self._metrics.registry)
        return web.Response(body=text, headers={"Content-Type": CONTENT_TYPE_LATEST})

    async def _list_programs(self, request: web.Request) -> web.Response:
        self._admit(request)
        programs = [
            {
                "name": name,
                "signature": str(each.program.signature),
                "parameters": each.program.parameters.name,
            }
            for name, each in self._programs.items()
        ]
        return web.json_response({"programs": programs})

    async def _signature(self, request: web.Request) -> web.Response:
        self._admit(request)
        return web.Response(body=self._program(request).signature_file, content_type=FILE_TYPE)

    async def _show_key(self, request: web.Request) -> web.Response:
        self._admit(request)
        self._stored_key(request, {})
        return web.Response(status=204)

    async def _delete_key(self, request: web.Request) -> web.Response:
        with log.recording("delete") as line:
            self._admit(request)
            stored = self._stored_key(request, line)
            await asyncio.to_thread(self._store.delete, stored)
            self.scheduler.cache.forget(stored)
        return web.Response(status=204)

    async def _upload_key(self, request: web.Request) -> web.Response:
        with log.recording("upload", self._metrics.uploads) as line:
            self._admit(request)
            limit = max(program.key_file_bytes for program in self._programs.values())
            size = line["bytes"] = guards.body_size(request, limit, "a server key")
            owner = _owner(request, line)
            self._store.refuse_existing(owner)
            try:
                await asyncio.wait_for(self._receive_key(request, owner, size), _UPLOAD_SECONDS)
            except asyncio.TimeoutError:
                message = f"an upload may take {_UPLOAD_SECONDS} seconds"
                raise RefusalError(Cause.TOO_SLOW, message) from None
        return web.Response(status=201)

    async def _receive_key(self, request: web.Request, owner: str, size: int) -> None:
        chunks, start = guards.body_chunks(request), b""
        async for chunk in chunks:
            if len(start := start + chunk) >= HEADER_BYTES:
                break
        self._store.check_header(start, size)
        with self._store.receiving(size) as file:
            file.write(start)
            async for chunk in chunks:
                file.write(chunk)
            add = partial(self._store.add, owner, file)
            adding = asyncio.wrap_future(self._upload_checker.submit(contained, add))
            try:
                await asyncio.shield(adding)
            finally:
                # If the client leaves now, the key is stored all the same, in the room set aside.
                await asyncio.gather(adding, return_exceptions=True)

    async def _call(self, request: web.Request) -> web.Response:
        start = time.monotonic()
        name = known if (known := request.match_info["name"]) in self._programs else ""
        with log.recording("call", self._metrics.calls, name) as line:
            line["program"] = name
            self._admit(request)
            program, deadline = self._program(request), self._deadline(request)
            limit = min(self._budget.largest_call(program), self._limits.call_bytes)
            size = line["bytes"] = guards.body_size(request, limit, f"a call of {name}")
            lane = Lane(self._stored_key(request, line), program)
            if lane.key.parameters_hash != program.program.parameters.content_hash:
                needed = program.program.parameters.name
                raise RefusalError(Cause.WRONG_KEY, f"{name} needs a key of the set {needed!r}")
            with self.scheduler.place(lane.key, size):
                try:
                    results = await asyncio.wait_for(self._evaluate(request, lane, line), deadline)
                except asyncio.TimeoutError:
                    message = f"the call passed its deadline of {deadline:g} seconds"
                    raise RefusalError(Cause.DEADLINE, message) from None
        self._metrics.call_seconds.labels(name).observe(time.monotonic() - start)
        return web.Response(body=results, content_type=FILE_TYPE)

    async def _evaluate(self, request: web.Request, lane: Lane, line: log.Fields) -> bytes:
        guards.probe_client(request)
        call = Call(b"".join([chunk async for chunk in guards.body_chunks(request)]))
        results = await self.scheduler.evaluate(lane, call)
        self._metrics.wait_seconds.observe(call.waited)
        line |= {"waited": round(call.waited, 3), "batch": call.batch_size}
        return results

    def _program(self, request: web.Request) -> ServedProgram:
        name = request.match_info["name"]
        if name not in self._programs:
            names = abridge(", ".join(self._programs), 400)
            message = f"there is no program {abridge(name)!r}; the server has {names}"
            raise RefusalError(Cause.NOT_FOUND, message)
        return self._programs[name]

    def _stored_key(self, request: web.Request, line: log.Fields) -> StoredKey:
        if stored := self._store.find(_owner(request, line)):
            return stored
        raise no_key()

    def _deadline(self, request: web.Request) -> float:
        """A client may shorten the server's."""
        text = request.query.get("deadline")
        if text is None:
            return self._limits.deadline
        with suppress(ValueError):
            if 0 < float(text) < math.inf:
                return min(float(text), self._limits.deadline)
        message = f"the deadline must be a positive number of seconds, not {abridge(text)!r}"
        raise RefusalError(Cause.BAD_REQUEST, message)

    def _add_gauges(self) -> None:
        gauge, scheduler, store = self._metrics.gauge, self.scheduler, self._store
        gauge("queued_calls", "Calls that are waiting or running.", lambda: scheduler.calls)
        gauge("running_batches", "Batches that are running.", lambda: scheduler.batches)
        gauge("stored_keys", "Keys on disk.", lambda: len(store.sizes()))
        gauge("key_disk_bytes", "What they take.", lambda: sum(store.sizes()))
        gauge("loaded_keys", "Keys in memory.", lambda: len(scheduler.cache.entries))
        gauge("key_memory_bytes", "What they take.", lambda: scheduler.cache.size)
        gauge("memory_budget_bytes", "What the process may take.", lambda: self._limits.memory)


def _owner(request: web.Request, line: log.Fields) -> str:
    owner = guards.owner(request)
    line["owner"] = owner[:_OWNER_DIGITS_IN_LOG]
    return owner


def _refuse(refusal: RefusalError) -> web.Response:
    cause = refusal.cause
    response = web.json_response({"code": cause.code, "error": str(refusal)}, status=cause.status)
    if cause is Cause.UNAUTHORIZED:
        response.headers[hdrs.WWW_AUTHENTICATE] = "Bearer"
    if cause.status in (429, 503):
        response.headers[hdrs.RETRY_AFTER] = "1"
    return response


def _page_handler(file: Path) -> Handler:
    """The page holds nothing of the server's, so it needs no token. It asks for one."""

    async def handle(_: web.Request) -> web.StreamResponse:
        if not file.exists():
            raise RefusalError(Cause.NOT_FOUND, "the page is not built; run `./dev web`")
        return web.FileResponse(file, headers={"Content-Type": _PAGE_TYPES[file.suffix]})

    return handle
