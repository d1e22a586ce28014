"""Requests, from wrk. The servers all stay up, and take turns."""

import json
import socket
import subprocess
import time
from contextlib import ExitStack
from dataclasses import dataclass

from harness.client import LOOPBACK, stream
from suite import wars
from suite.results import Row
from suite.servers import GREETING
from suite.starting import HELLO, HELLO_REPLY, turns

JSON_BODY = json.dumps({"items": [{"id": n, "name": f"item {n}"} for n in range(30)]}).encode()
SCRIPT = """
done = function(summary, latency)
  local e = summary.errors
  print(string.format("\\n%d %d %d %d %d %d", summary.requests, summary.duration, summary.bytes,
    e.connect + e.read + e.write + e.status, latency:percentile(99), latency.max))
end
"""


@dataclass(frozen=True)
class Work:
    title: str
    path: str
    reply: bytes  # what the body ends in
    over_tomcat: float | None = None
    over_best: float = 1
    connections: int = 64
    body: bytes | None = None
    needs_initializers: bool = False
    with_latency: bool = False
    with_time: bool = False  # where CPU alone would mislead


@dataclass(frozen=True)
class Run:
    cpu_us: float
    per_thousand_ms: float
    p99_ms: float
    worst_ms: float


def headers_for(server, work):
    if "session" not in work.path:
        return GREETING
    return GREETING | {
        "Cookie": f"JSESSIONID={server.get(work.path).cookie('JSESSIONID')['value']}"
    }


def drive(server, work, seconds):
    """One run of wrk, between two checks of the reply. Every reply is checked for its status."""
    seconds *= 2 if work.connections > 100 else 1  # so that connecting is a small part of it
    headers = headers_for(server, work)
    method = "POST" if work.body else "GET"
    script = server.base / "wrk.lua"
    script.write_text(
        SCRIPT
        + (f'wrk.method = "POST"\nwrk.body = [==[{work.body.decode()}]==]' if work.body else "")
    )
    command = [
        "wrk",
        "-t1",
        f"-c{work.connections}",
        f"-d{seconds}s",
        "--timeout=20s",
        "-s",
        script,
    ]
    command += [f"-H{name}: {value}" for name, value in headers.items()]

    def check():
        reply = server.get(work.path, method, headers, work.body)
        assert reply.status == 200 and reply.body.rstrip().endswith(work.reply.rstrip()), (
            server.failure(work.title)
        )

    check()
    before = server.cpu_seconds()
    output = subprocess.check_output([*command, f"http://{LOOPBACK}:{server.port}{work.path}"])
    cpu = server.cpu_seconds() - before
    check()
    requests, duration, size, errors, p99, worst = map(int, output.split()[-6:])
    assert errors == 0 and size > requests * len(work.reply), server.failure(output.decode())
    return Run(cpu / requests * 1e6, duration / requests, p99 / 1000, worst / 1000)


def warm(server, work):
    """Until the JIT has settled: the cost has not fallen for three runs, or 40 seconds pass."""
    costs = []
    while len(costs) < 40 and (len(costs) < 4 or min(costs[-3:]) < 0.95 * min(costs[:-3])):
        costs.append(drive(server, work, 1).cpu_us)


def all_work():
    hello, files = HELLO_REPLY.encode(), wars.static_files()
    return {
        "hello": Work("Hello, 64 connections", f"/app{HELLO}", hello, 2, 1.7, with_latency=True),
        "crowd": Work(
            "Hello, 1,000 connections", f"/app{HELLO}", hello, 2, 1.7, 1000, with_latency=True
        ),
        "small-file": Work(
            "Static file of 1 KB", "/app/small.bin", files["small.bin"], over_best=2
        ),
        "large-file": Work(
            "Static file of 1 MB", "/app/large.bin", files["large.bin"], with_time=True
        ),
        "block-1": Work("Servlet that blocks 1 ms", "/app/do/sleep?ms=1", b"slept", with_time=True),
        "block-20": Work(
            "Servlet that blocks 20 ms", "/app/do/sleep?ms=20", b"slept", with_time=True
        ),
        "json": Work("JSON POST", "/app/do/json", JSON_BODY + b"}", body=JSON_BODY),
        "session": Work("Session", "/app/do/session", b"known"),
        "filters": Work("Chain of five filters", "/app/do/filtered", b"/app/do/filtered"),
        "jsp": Work("JSP", "/app/page.jsp?name=world", b"Row 9</p>", needs_initializers=True),
        "async": Work("Async", "/app/do/async", b"later"),
    }


def measure(results, running, work, rounds):
    running = [
        server for server in running if server.runs_initializers or not work.needs_initializers
    ]
    for server in running:
        warm(server, work)
    for server in turns(running, rounds):
        run = drive(server, work, 2)
        results.add(
            Row(f"{work.title}: CPU a request", "µs", work.over_tomcat, work.over_best),
            server,
            run.cpu_us,
        )
        if work.with_latency:
            results.add(Row(f"{work.title}: p99", "ms", over_best=1), server, run.p99_ms)
        if work.with_time:
            results.add(Row(f"{work.title}: time for 1,000", "ms"), server, run.per_thousand_ms)


def start_all(stack, servers, war, expected):
    running = [stack.enter_context(kind({"app": war, "other": wars.small()})) for kind in servers]
    for server in running:
        server.launch([f"/app{HELLO}"], expected)
    return running


def requests(results, servers, rounds, only=None):
    with ExitStack() as stack:
        running = start_all(stack, servers, wars.work(), HELLO_REPLY)
        for name, work in all_work().items():
            if not only or name in only:
                measure(results, running, work, rounds)


def spring_mvc(results, servers, rounds):
    with ExitStack() as stack:
        kinds = [kind for kind in servers if kind.runs_initializers]
        running = start_all(stack, kinds, wars.spring_boot(), "world")
        reply = running[0].get(f"/app{HELLO}").body
        measure(results, running, Work("Spring MVC", f"/app{HELLO}", reply), rounds)


def transfers(results, servers, rounds):
    size = 100 << 20
    body, buffer = bytes(size), bytearray(1 << 20)

    def upload(server):
        return int(server.get("/app/do/upload", "POST", body=body).text)

    def download(server):
        with stream(server.port, "/app/do/download") as response:
            return sum(iter(lambda: response.readinto(buffer), 0))

    with ExitStack() as stack:
        running = start_all(stack, servers, wars.work(), HELLO_REPLY)
        for title, transfer in [("100 MB upload", upload), ("100 MB streamed download", download)]:
            for server in turns(running, 8):
                transfer(server)
            for server in turns(running, 2 * rounds + 1):
                began = time.perf_counter()
                assert transfer(server) == size, server.failure(title)
                results.add(
                    Row(title, "ms", over_best=1), server, (time.perf_counter() - began) * 1000
                )


def neighbour(results, servers, rounds):
    """One app sleeps in 400 requests. The peers would not answer: they have 200 threads or fewer."""
    work = Work("Neighbour", f"/other{HELLO}", HELLO_REPLY.encode(), connections=4)
    with ExitStack() as stack:
        [server] = start_all(stack, servers[:1], wars.work(), HELLO_REPLY)
        warm(server, work)
        for _ in range(400):
            sleeper = stack.enter_context(socket.create_connection((LOOPBACK, server.port)))
            sleeper.sendall(b"GET /app/do/sleep?ms=600000 HTTP/1.0\r\n\r\n")
        for _ in range(rounds):
            run = drive(server, work, 2)
            results.add(
                Row("Beside 400 sleeping requests: p99", "ms", at_most=5), server, run.p99_ms
            )
            results.add(
                Row("Beside 400 sleeping requests: worst", "ms", at_most=100), server, run.worst_ms
            )


def idle(results, servers, _):
    with ExitStack() as stack:
        running = start_all(stack, servers, wars.small(), HELLO_REPLY)
        time.sleep(15)
        before = [server.cpu_seconds() for server in running]
        time.sleep(20)
        for server, cpu in zip(running, before, strict=True):
            results.add(
                Row("Idle", "% of a core", at_most=0.1), server, (server.cpu_seconds() - cpu) * 5
            )
