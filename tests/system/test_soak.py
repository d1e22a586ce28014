"""Mixed requests, rough clients, idle connections and redeploys, all at once and for long."""

import random
import resource
import socket
import struct
import time
from collections import Counter, deque
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from http.client import HTTPConnection
from threading import Event

import pytest

from harness.archive import pack
from harness.client import FORM, LOOPBACK
from support.gauges import Gauges, collect_loaders, steady_jvm
from support.host import PATIENCE, wait_until
from support.program import scaled

pytestmark = pytest.mark.endurance

ROUNDS = scaled(6, 60)
ROUND_SECONDS = scaled(0.5, 20)
IDLE = scaled(300, 10_000)
STALLED = 40

LARGE = b"<p>some words</p>\n" * 30_000
MULTIPART = {"Content-Type": "multipart/form-data; boundary=cut"}
PART = b'--cut\r\nContent-Disposition: form-data; name="file"; filename="a"\r\n\r\n'

# Method, path, headers and body; then the status and, unless it is None, the body of the reply.
REQUESTS = [
    ("GET", "do/echo?word=plain", {}, None, 200, b"plain"),
    ("POST", "do/echo", FORM, b"word=posted", 200, b"posted"),
    ("POST", "do/parts", MULTIPART, PART + bytes(90_000) + b"\r\n--cut--", 200, b"90000"),
    ("PUT", "do/count", {}, LARGE, 200, b"%d" % len(LARGE)),
    ("PUT", "do/count", {}, [b"in ", b"chunks"], 200, b"9"),
    ("POST", "do/echo?word=unread", {}, LARGE, 200, b"unread"),
    ("GET", "do/pour?40", {}, None, 200, bytes(400_000)),
    ("GET", "do/session", {}, None, 200, b"true"),
    ("GET", "do/nap", {}, None, 200, b"awake"),
    ("GET", "do/later", {}, None, 200, b"later"),
    ("GET", "do/forward", {}, None, 200, b"small"),
    ("GET", "do/refuse", {}, None, 409, None),
    ("GET", "small.txt", {"Connection": "close"}, None, 200, b"small"),
    ("GET", "large.html", {}, None, 200, LARGE),
    ("GET", "large.html", {"Accept-Encoding": "gzip"}, None, 200, None),
    ("GET", "large.html", {"Range": "bytes=0-2"}, None, 206, b"<p>"),
    ("GET", "large.html", {"If-None-Match": "*"}, None, 304, b""),
    ("HEAD", "large.html", {}, None, 200, b""),
    ("GET", "missing", {}, None, 404, None),
    ("GET", "a%2Fb", {}, None, 400, None),
]

# What a rough client sends before it stalls or vanishes.
BEGINNINGS = [
    b"GET /rough/small.txt HTTP/1.1\r\nHo",
    b"PUT /rough/do/count HTTP/1.1\r\nHost: a\r\nContent-Length: 999999\r\n\r\nsome",
    b"PUT /rough/do/count HTTP/1.1\r\nHost: a\r\nTransfer-Encoding: chunked\r\n\r\n9\r\nsome",
    b"POST /rough/do/parts HTTP/1.1\r\nHost: a\r\nContent-Length: 999999\r\n"
    b"Content-Type: multipart/form-data; boundary=cut\r\n\r\n" + PART + bytes(30_000),
    b"GET /rough/do/pour?99999999 HTTP/1.1\r\nHost: a\r\n\r\n",
    b"GET /rough/do/park HTTP/1.1\r\nHost: a\r\n\r\n",
    b"GET /rough/large.html HTTP/1.1\r\nHost: a\r\n\r\n",
]


def ask_mixed(port, done, seed):
    chance, count = random.Random(seed), 0
    with closing(HTTPConnection(LOOPBACK, port, timeout=PATIENCE)) as client:
        while not done.wait(0.02):
            method, path, headers, body, status, expected = chance.choice(REQUESTS)
            client.request(method, f"/steady/{path}", body, headers)
            reply = client.getresponse()
            received = reply.read()
            assert reply.status == status, f"{method} {path}: {received[:500]}"
            assert expected in (None, received), f"{method} {path}"
            count += 1
    return Counter(requests=count)


def stall_and_vanish(port, done):
    """The stalled stay long enough for the host's time-outs, or a redeploy, to end them."""
    chance, stalled, counts = random.Random(9), deque(), Counter()
    while not done.wait(scaled(0.05, 0.25)):
        client = socket.create_connection((LOOPBACK, port), PATIENCE)
        client.sendall(chance.choice(BEGINNINGS))
        if chance.random() < 0.5:  # its close will be a reset
            client.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        stalls = chance.random() < scaled(0.5, 0.12)
        counts["stalled" if stalls else "vanished"] += 1
        if stalls:
            stalled.append(client)
        else:
            time.sleep(chance.uniform(0, 0.01))
            client.close()
        if len(stalled) > STALLED:
            stalled.popleft().close()
    for client in stalled:
        client.close()
    return counts


class IdleClients(list):
    """Each has made one request. Those that the host has timed out are replaced."""

    def top_up(self, port):
        self[:] = [client for client in self if self._is_open(client) or client.close()]
        for _ in range(IDLE - len(self)):
            client = HTTPConnection(LOOPBACK, port, timeout=PATIENCE)
            client.request("GET", "/steady/small.txt")
            assert client.getresponse().read() == b"small"
            client.sock.setblocking(False)
            self.append(client)

    @staticmethod
    def _is_open(client):
        with suppress(BlockingIOError):
            return client.sock.recv(1) != b""
        return True


def test_a_soak_leaves_memory_and_descriptors_flat(host, fixtures, capsys):
    allowed, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(allowed, IDLE + 500), most))
    war = pack(fixtures.app("endurance/mixed") | {"small.txt": b"small", "large.html": LARGE})
    settings = {
        "http": {"gzip": True, "access_log": "access.log", "idle_timeout": "130s"},
        "jvm": steady_jvm(64),
        "apps": {"rough": {"stop_timeout": "1s", "redeploy": "overlap"}},
    }
    host.write({"webapps/steady.war": war, "webapps/rough.war": war}).configure(settings).start()
    gauges, idle, done, redeploys = Gauges(host), IdleClients(), Event(), 0
    began, at_rest = time.monotonic(), host.descriptors()
    with ThreadPoolExecutor() as pool:
        clients = [pool.submit(ask_mixed, host.port, done, seed) for seed in range(2)]
        clients.append(pool.submit(stall_and_vanish, host.port, done))
        try:
            for number in range(1, ROUNDS + 1):
                idle.top_up(host.port)
                gauges.read()
                for name in ["steady", "rough"] if number % 3 == 0 else ["steady"]:
                    host.deploy(name, war)
                    redeploys += 1
                collect_loaders(host, redeploys)
                time.sleep(max(0, began + number * ROUND_SECONDS - time.monotonic()))
                if any(client.done() for client in clients):
                    break
        finally:
            done.set()
            for client in idle:
                client.close()
        counts = dict(sum((client.result() for client in clients), Counter()))

    with capsys.disabled():
        gauges.print(
            f"{time.monotonic() - began:.0f} s, {IDLE} idle, {redeploys} redeploys, {counts}"
        )
    gauges.assert_flat(
        resident_mb=scaled(100, 30),
        heap_mb=scaled(40, 20),
        metaspace_mb=3,
        threads=60,
        descriptors=3 * STALLED,
    )
    host.deploy("rough", war)
    wait_until(lambda: host.descriptors() < at_rest + 20, "every connection and file to be closed")
    wait_until(lambda: not list(host.base.glob("work/apps/*/*/temp/*")), "uploads to be removed")
