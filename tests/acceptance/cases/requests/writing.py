"""The response (chapter 5)."""

from harness.checks import expect, expect_within
from harness.server import Needs
from harness.site import Site

from . import group

OUT = "/wire/out"


def raw(site: Site, path: str, protocol: str = "HTTP/1.1") -> bytes:
    return site.raw(
        f"GET {OUT}/{path} {protocol}\r\nHost: here\r\nConnection: close\r\n\r\n".encode()
    )


group.table(
    "headers can be read back",
    {f"{OUT}/read-back": "1 | [1, 2] | false | true | text/x-odd | [] | 200"},
)
group.exchange(
    "a line break in a value makes no new header", f"{OUT}/split", reply={"X-Injected": None}
)
group.exchange(
    "there is no content type until one is set",
    f"{OUT}/bare",
    reply={"Content-Type": None, "Content-Length": "12"},
    text="null | UTF-8",
)
group.exchange(
    "the writer's default charset is UTF-8, and is announced",
    f"{OUT}/default-charset",
    reply={"Content-Type": "text/plain;charset=utf-8"},
    text="é€",
)
group.exchange(
    "a content type keeps its other parameters",
    f"{OUT}/parameters",
    reply={"Content-Type": "text/plain;a=b;charset=utf-8"},
    text="UTF-8",
)
group.exchange(
    "a locale sets the language and the charset that is mapped to it",
    f"{OUT}/locale",
    reply={"Content-Type": "text/plain;charset=shift_jis", "Content-Language": "ja-JP"},
    text="日".encode("shift_jis"),
)
group.exchange(
    "a locale yields to a charset that was chosen", f"{OUT}/locale?charset=UTF-8", text="日"
)
group.exchange(
    "a surrogate pair may be written in halves", f"{OUT}/halves?charset=UTF-8", text="a😀b"
)
group.exchange(
    "UTF-16 has one byte order mark",
    f"{OUT}/halves?charset=UTF-16",
    text="\ufeffa😀b".encode("utf-16-be"),
)
group.table(
    "the writer refuses an unknown charset",
    {f"{OUT}/unknown-charset": "UnsupportedEncodingException"},
)
group.table("the writer formats, appends and prints lines", {f"{OUT}/format": "7|xy1.5\n"})
group.exchange(
    "reaching the content length ends the response",
    f"{OUT}/length",
    reply={"X-Late": None},
    text="12345",
)
group.exchange(
    "closing the writer ends the response",
    f"{OUT}/closed",
    reply={"X-Late": None, "Content-Length": "3"},
    text="all",
)
group.table(
    "a larger buffer holds more, and cannot change once written to",
    {f"{OUT}/sized": "true | false | IllegalStateException"},
)
group.exchange(
    "a body may be written a byte at a time",
    f"{OUT}/bytes",
    text=bytes(n % 256 for n in range(200_000)),
)
group.exchange("a 204 has no body", f"{OUT}/no-content", status=204, text="")


@group.case("sendError keeps earlier headers, escapes its message and drops later output")
def error(site: Site) -> None:
    response = site.request(f"{OUT}/error")
    expect(
        (response.status, response.header("X-Kept"), response.header("X-Late")),
        (409, "yes", None),
        "head",
    )
    expect(("<script>" in response.text, "dropped" in response.text), (False, False), "body")


@group.case("trailers follow the last chunk, and HTTP/1.0 can have none")
def trailers(site: Site) -> None:
    expect(
        raw(site, "trailers").partition(b"\r\n\r\n")[2],
        b"4\r\nbody\r\n0\r\nX-Sum: 42\r\n\r\n",
        "body",
    )
    expect_within(raw(site, "no-trailers", "HTTP/1.0").decode(), "IllegalStateException")


@group.case("a cookie can be deleted, and cannot hold a semicolon")
def cookies(site: Site) -> None:
    response = site.request(f"{OUT}/cookies")
    gone = response.cookie("gone")
    expect((gone.get("value"), "1970" in gone.get("expires", "")), ("", True), "value, expiry")
    expect(response.text, "IllegalArgumentException", "the semicolon")


@group.case("an exception after the commit leaves the reply visibly incomplete")
def broken(site: Site) -> None:
    body = raw(site, "break").partition(b"\r\n\r\n")[2]
    expect((b"begun" in body, body.endswith(b"0\r\n\r\n")), (True, False), "begun, last chunk")


@group.case("a stack overflow is a 500 that shows no stack", Needs.HOSTEL)
def overflow(site: Site) -> None:
    response = site.request(f"{OUT}/overflow")
    expect((response.status, "descend" in response.text), (500, False), "status, stack")
    expect(site.status(f"{OUT}/bare"), 200, "the next request")
