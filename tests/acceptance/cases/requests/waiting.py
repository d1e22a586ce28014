"""Asynchronous requests, non-blocking I/O and upgrades (chapters 2.3.3, 3.7 and 5.3)."""

import socket
from itertools import takewhile

from harness.checks import expect
from harness.client import LOOPBACK, stream
from harness.server import Needs
from harness.site import Site

from . import group

ASYNC = "/waiting/async"


def cycle(name: str, path: str, status: int, text: str, diary: str) -> None:
    """A case of one request, and of what its listener heard. It runs on both namespaces."""
    for prefix, needs in ((ASYNC, Needs.JAKARTA), ("/old-waiting/async", Needs.JAVAX)):

        @group.case(f"{name} ({needs.name.lower()})", needs)
        def check(site: Site, prefix: str = prefix) -> None:
            response = site.request(f"{prefix}/{path}")
            expect((response.status, response.text), (status, text.format(prefix)), "response")
            site.wait_for(f"{prefix}/diary?{path.partition('?')[2]}", diary)


def connect(site: Site, head: str) -> socket.socket:
    connection = socket.create_connection((LOOPBACK, site.server.port), timeout=15)
    connection.sendall(f"{head}\r\nHost: here\r\n\r\n".encode())
    return connection


group.table(
    "a request reports its asynchronous state, and starts once per dispatch",
    {
        f"{ASYNC}/states": "true | false | IllegalStateException | true | true | 30000 | true | IllegalStateException",
    },
)
group.table(
    "a filter that is not async-supported forbids it",
    {f"{ASYNC}/supported": "false | IllegalStateException"},
)
group.table(
    "a javax app's default charset is Latin-1",
    {"/old-waiting/async/charsets": "null | ISO-8859-1"},
    Needs.JAVAX,
)
cycle(
    "complete waits for the servlet to return",
    "early?id=a",
    200,
    "written after complete",
    "[returning, complete]",
)
cycle(
    "dispatch() returns to the same path, through the ASYNC filters, once",
    "again?id=b",
    200,
    "first, ASYNC | {}/again | id=b | resumed",
    "[IllegalStateException, complete]",
)
cycle(
    "a second cycle tells the first one's listeners and drops them",
    "twice?id=c",
    200,
    "/third | /twice",
    "[1, start]",
)
cycle(
    "a timeout that no listener answers goes to the error page",
    "expire?id=d",
    500,
    "ERROR | 500",
    "[timeout, complete]",
)
cycle(
    "a listener can answer a timeout with a dispatch",
    "expire?id=e&then=dispatch",
    200,
    "/third | /expire",
    "[timeout, complete]",
)
group.exchange(
    "an exception after startAsync goes to the error page",
    f"{ASYNC}/throw-now?id=f",
    status=500,
    text="ERROR | 500",
)
cycle(
    "an exception in an async dispatch goes to the error page",
    "throw-later?id=g",
    500,
    "ERROR | 500",
    "[error, complete]",
)
group.table(
    "after a forward, dispatch() goes where the supplied request points",
    {
        f"{ASYNC}/forward": "back at /forward",
        f"{ASYNC}/forward?supply": "back at /forwarded",
    },
)
group.table(
    "an async dispatch is given the supplied wrapper",
    {f"{ASYNC}/wrapped": "wrapper | false | /who"},
)
group.exchange(
    "sendError on another thread reaches the error page",
    f"{ASYNC}/refuse",
    status=410,
    text="ERROR | 410",
)


@group.case("listeners hear of a client that leaves")
def leaving(site: Site) -> None:
    with stream(site.server.port, f"{ASYNC}/feed?id=feed") as response:
        expect(response.readline(), b"tick\r\n", "first line")
        response.close()
    site.wait_for(f"{ASYNC}/diary?id=feed", "[error, complete]")


group.table(
    "non-blocking I/O needs an asynchronous request and a listener",
    {f"{ASYNC}/blocking": "IllegalStateException | NullPointerException"},
)


@group.case("a WriteListener pauses for a slow client and is called again")
def flood(site: Site) -> None:
    with stream(site.server.port, f"{ASYNC}/flood?id=flood") as response:
        site.wait_for(f"{ASYNC}/diary?id=flood", "[behind]")
        expect(len(response.read()), 32 << 20, "length")


@group.case("a ReadListener is given each piece as it comes")
def drip(site: Site) -> None:
    head = f"POST {ASYNC}/drip?id=drip HTTP/1.1\r\nContent-Length: 3\r\nConnection: close"
    with connect(site, head) as connection, connection.makefile("rb") as reply:
        connection.sendall(b"ab")
        site.wait_for(f"{ASYNC}/diary?id=drip", "[a, b]")
        connection.sendall(b"c")
        expect(reply.read().partition(b"\r\n\r\n")[2], b"[a, b, c] true", "body")


@group.case("a ReadListener hears of a body that is cut short")
def cut_short(site: Site) -> None:
    with connect(site, f"POST {ASYNC}/drip?id=cut HTTP/1.1\r\nContent-Length: 3") as connection:
        connection.sendall(b"a")
        site.wait_for(f"{ASYNC}/diary?id=cut", "[a]")
    site.wait_for(f"{ASYNC}/diary?id=cut", "[a, error]")


group.table(
    "a ReadListener hears at once of a request with no body", {f"{ASYNC}/drip?id=none": "[] true"}
)


@group.case("an upgraded connection speaks its own protocol until either side closes it")
def upgrade(site: Site) -> None:
    for closer in ("server", "client"):
        head = f"GET {ASYNC}/upgrade?id={closer} HTTP/1.1\r\nUpgrade: echo\r\nConnection: Upgrade"
        with connect(site, head) as connection, connection.makefile("rb") as reply:
            lines = list(takewhile(bytes.strip, reply))
            expect((lines[0].split()[1], b"Upgrade: echo\r\n" in lines), (b"101", True), "head")
            expect(reply.readline(), b"hello\n", "the greeting")
            connection.sendall(b"one two\n")
            expect(reply.readline(), b"one two\n", "the echo")
            if closer == "server":
                connection.sendall(b".")
                expect(reply.read(), b"", "the end")
        site.wait_for(f"{ASYNC}/diary?id={closer}", "[destroyed]")
