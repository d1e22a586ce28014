"""The request (chapter 3)."""

import random
import zlib

from harness.checks import expect
from harness.client import FORM
from harness.server import Needs
from harness.site import Site

from . import group

IN = "/wire/in"
MULTIPART = {"Content-Type": "multipart/form-data; boundary=cut"}
NOISE = random.Random(1).randbytes(1_500_000)


def checksum(content: bytes) -> str:
    return f"{len(content)} {zlib.crc32(content)}"


def upload(content: bytes) -> bytes:
    head = (
        '--cut\r\nContent-Disposition: form-data; name="title"\r\n\r\nCafé\r\n'
        '--cut\r\nContent-Disposition: form-data; name="file"; filename="été.bin"\r\n'
        "X-Note: noted\r\n\r\n"
    )
    return head.encode() + content + b"\r\n--cut--\r\n"


def post(name: str, path: str, body: bytes, text: str, headers: dict[str, str] = FORM) -> None:
    group.exchange(name, path, method="POST", headers=headers, body=body, text=text)


group.table(
    "the context path is spelt as the request URI spells it",
    {
        f"{IN}/context": "/wire | /wire/in/context | /in",
        "/w%69re/in/context": "/w%69re | /w%69re/in/context | /in",
    },
)
group.table(
    "a plain GET has no query, type, length or cookies, and a jakarta app's default is UTF-8",
    {
        f"{IN}/line": "GET | HTTP/1.1 | http | null | null | -1 | UTF-8 | null",
    },
)
group.exchange(
    "any method reaches the servlet, with the charset of its type",
    f"{IN}/line?",
    method="PATCH",
    headers={"Content-Type": 'a/b; charset="UTF-8"'},
    body=b"abc",
    text='PATCH | HTTP/1.1 | http |  | a/b; charset="UTF-8" | 3 | UTF-8 | null',
)
group.exchange("TRACE is refused", f"{IN}/line", method="TRACE", status=405)
group.table(
    "both ends of the connection are known, and the locale is the server's",
    {
        f"{IN}/ends": "127.0.0.1 | true | 127.0.0.1 | true | true",
        f"{IN}/ids": "false | http/1.1 | false | null",
    },
)
group.exchange(
    "header names are listed",
    f"{IN}/names",
    headers=[("X-B", "1"), ("x-b", "2")],
    text="[host, x-b]",
)
group.exchange(
    "header values are Latin-1, and may be empty",
    f"{IN}/latin",
    headers={"X-Name": "Zoë", "X-Empty": ""},
    text="Zoë | []",
)


@group.case("a date header has three forms, and anything else is an IllegalArgumentException")
def dates(site: Site) -> None:
    for value, expected in (
        ("Sunday, 09-Sep-01 01:46:40 GMT", "1000000000000"),
        ("Sun Sep  9 01:46:40 2001", "1000000000000"),
        ("yesterday", "IllegalArgumentException"),
    ):
        expect(site.read(f"{IN}/date", {"X-When": value}), expected, value)


group.table("the path info translates to a real path", {f"{IN}/translated": "true"})
group.table(
    "parameters keep their order, and their map cannot be changed",
    {f"{IN}/params?z=1&a=2&a=3": "[z, a] | 2 | null | false"},
)
group.exchange(
    "the form of a PUT is no source of parameters",
    f"{IN}/params-first",
    method="PUT",
    headers=FORM,
    body=b"a=1",
    text="null | 97",
)
post(
    "a form that became parameters is gone from the stream", f"{IN}/params-first", b"a=1", "1 | -1"
)
post(
    "a form that was read as a stream gives no parameters",
    f"{IN}/stream-first",
    b"a=1",
    "a=1 | null",
)
post(
    "a chunked form gives parameters",
    f"{IN}/params-first",
    b"2\r\na=\r\n1\r\n1\r\n0\r\n\r\n",
    "1 | -1",
    FORM | {"Transfer-Encoding": "chunked"},
)
post(
    "a form is UTF-8 unless told otherwise before it is read",
    f"{IN}/late-encoding",
    b"a=%C3%A9",
    "é | é | UnsupportedEncodingException",
)
post(
    "a form may have thousands of fields",
    f"{IN}/many",
    "&".join(f"p{n}={n}" for n in range(5000)).encode(),
    "5000 | 4999",
)
post(
    "the reader decodes lines, and then there is no stream",
    f"{IN}/reader",
    "é\r\nb".encode("utf-16"),
    "é | b | null | IllegalStateException",
    {"Content-Type": "text/plain;charset=UTF-16"},
)
post(
    "the reader refuses an unknown charset",
    f"{IN}/reader",
    b"a",
    "UnsupportedEncodingException",
    {"Content-Type": "text/plain;charset=no-such"},
)
post(
    "the stream reads lines, bytes and arrays, and knows its end",
    f"{IN}/lines",
    b"ab\ncdef",
    "false | 3 | 99 | 3 | -1 | true",
    {},
)
post("a large body arrives whole", f"{IN}/sum", NOISE, checksum(NOISE), {})
post(
    "trailers are ready once a chunked body has been read",
    f"{IN}/trailers",
    b"1\r\na\r\n0\r\n\r\n",
    "false | IllegalStateException | a | true",
    {"Transfer-Encoding": "chunked"},
)
post(
    "a body with a length has no trailers to wait for",
    f"{IN}/trailers",
    b"a",
    "true | {} | a | true",
    {},
)
group.table(
    "a null value removes an attribute, and a null name is refused",
    {f"{IN}/attributes": "false | true | IllegalArgumentException"},
)
post(
    "parts need a multipart configuration",
    f"{IN}/no-parts",
    upload(b""),
    "IllegalStateException",
    MULTIPART,
)
post("parts need a multipart request", "/wire/upload/no-parts", b"a=1", "ServletException")

for place, content in (("in memory", b"short"), ("on disk", NOISE)):
    post(
        f"a part {place} has its headers, and names in the request's charset",
        "/wire/upload/parts",
        upload(content),
        f"Café | null | null | été.bin | noted | [content-disposition, x-note] | null | {checksum(content)}",
        MULTIPART,
    )
    post(
        f"a part {place} is written into the temporary folder",
        "/wire/upload/save",
        upload(content),
        checksum(content),
        MULTIPART,
    )


@group.case("a request or response that is kept past its end throws", Needs.HOSTEL)
def kept(site: Site) -> None:
    site.request(f"{IN}/keep?a=1")
    site.wait_for(f"{IN}/kept", " | ".join(["IllegalStateException"] * 6))
