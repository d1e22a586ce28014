"""Filters, dispatchers and errors (chapters 6, 9 and 10.9).

"where" rows read: dispatcher type | URI | query | forward's URI attribute | include's.
Error rows read: page | dispatcher type | status | message | exception | request URI.
"""

from harness.checks import expect, expect_among
from harness.site import Site

from . import group

HOP = "/detour/hop"
NOTE = "café notes\n"

group.table(
    "a forward keeps the query unless it brings its own",
    {
        f"{HOP}/forward?to=where": f"FORWARD | {HOP}/where | to=where | {HOP}/forward | null",
        f"{HOP}/forward?to=where%3Fa=1": f"FORWARD | {HOP}/where | a=1 | {HOP}/forward | null",
        f"{HOP}/forward?to=url": f"http://127.0.0.1{HOP}/url",
    },
)
group.table(
    "nested dispatches keep the first forward's attributes and the last include's",
    {
        f"{HOP}/forward?to=forward-on": f"FORWARD | {HOP}/where | to=forward-on | {HOP}/forward | null",
        f"{HOP}/forward?to=include-on": f"INCLUDE | {HOP}/include-on | to=include-on | {HOP}/forward | {HOP}/where",
        f"{HOP}/include?to=include-on": f"INCLUDE | {HOP}/include | to=include-on | null | {HOP}/where",
        f"{HOP}/include?to=forward-on": f"FORWARD | {HOP}/where | to=forward-on | {HOP}/include | null",
    },
)
group.table(
    "the mapping follows a forward and not an include",
    {
        f"{HOP}/forward?to=mapping": "mapping | forward | null",
        f"{HOP}/include?to=mapping": "include | null | mapping",
    },
)
group.table("a forward's attributes are listed", {f"{HOP}/forward?to=names": "6"})
group.table(
    "a dispatcher's path and query are decoded",
    {f"{HOP}/forward?to=a%2520b%3Fx=%25C3%25A9": f"{HOP}/a%20b | /a b | é"},
)
group.table(
    "an include by name sets no attributes and passes the filters for that name",
    {f"{HOP}/by-name": "INCLUDE | /by-name | null | named"},
)
group.table(
    "the target is given the caller's wrapper, which is then left as it was",
    {f"{HOP}/wrapped": "true | INCLUDE | true"},
)
group.table(
    "there is no dispatcher out of the app or for an unknown name",
    {f"{HOP}/lookups": "null | null | IllegalArgumentException"},
)
group.table(
    "a forward needs an uncommitted response", {f"{HOP}/committed": "IllegalStateException"}
)
group.table(
    "what an included servlet throws reaches its caller",
    {
        f"{HOP}/catch?to=bad-page": "NumberFormatException",
        f"{HOP}/catch?to=/files/none.txt": "FileNotFoundException",
    },
)


@group.case("an included servlet can start a session and change nothing else")
def meddle(site: Site) -> None:
    response = site.request(f"{HOP}/around?to=meddle")
    expect((response.status, response.text, response.cookie("a")), (200, "<>", {}), "response")
    expect("value" in response.cookie("JSESSIONID"), True, "a session cookie")


group.table(
    "a file can be included through the writer or the stream",
    {
        f"{HOP}/around?to=/files/note.txt": f"<{NOTE}>",
        f"{HOP}/around-bytes?to=/files/note.txt": f"<{NOTE}>",
    },
)
group.table("the default servlet can be reached by name", {f"{HOP}/default": NOTE})
group.exchange(
    "a POST can be forwarded to a file",
    f"{HOP}/forward?to=/files/note.txt",
    method="POST",
    body=b"",
    text=NOTE,
)
group.exchange(
    "a filter that matches twice runs once, and may end the request",
    "/detour/files/note.txt?stop",
    reply={"X-Gate": "files"},
    text="stopped",
)


@group.case("a file behind a filter keeps its type, length, ranges and validators")
def filtered_file(site: Site) -> None:
    for path in ("/detour/files/note.txt", "/detour/files/note.txt?wrap"):
        whole = site.request(path)
        expect(
            (whole.text, whole.media_type, whole.header("X-Gate")),
            (NOTE, "text/plain", "files"),
            path,
        )
        expect(site.request(path, "HEAD").header("Content-Length"), "12", "HEAD")
        part = site.request(path, headers={"Range": "bytes=6-"})
        expect((part.status, part.text), (206, "notes\n"), "a range")
        expect(
            site.request(path, headers={"If-None-Match": whole.header("ETag") or ""}).status,
            304,
            "its ETag",
        )
    expect(site.request("/detour/files?a=1").header("Location"), "/detour/files/?a=1", "its folder")


group.exchange(
    "an error page starts on an empty body and keeps the headers",
    f"{HOP}/throw?kind=plain",
    status=500,
    reply={"X-Before": "yes"},
    text=f"arithmetic | ERROR | 500 | plain | java.lang.ArithmeticException: plain | {HOP}/throw",
)
group.exchange(
    "a ServletException is unwrapped to find its page",
    f"{HOP}/throw?kind=wrapped",
    status=500,
    text=f"arithmetic | ERROR | 500 | outer | java.lang.ArithmeticException: inner | {HOP}/throw",
)
group.exchange(
    "an exception in a forward is reported for the first path",
    f"{HOP}/forward?to=throw&kind=plain",
    status=500,
    text=f"arithmetic | ERROR | 500 | plain | java.lang.ArithmeticException: plain | {HOP}/forward",
)
group.exchange(
    "sendError in a forward reaches its page, with the message",
    f"{HOP}/forward?to=send&status=418&text=tea",
    status=418,
    text=f"teapot | ERROR | 418 | tea | null | {HOP}/forward",
)
group.exchange(
    "the default error page takes the other statuses",
    f"{HOP}/send?status=409",
    status=409,
    text=f"fallback | ERROR | 409 |  | null | {HOP}/send",
)
group.exchange(
    "a file as an error page ignores the method and the conditions",
    f"{HOP}/send?status=410",
    method="PUT",
    headers={"Range": "bytes=0-0", "If-None-Match": "*"},
    body=b"",
    status=410,
    text="gone\n",
)
group.table(
    "an error page that is missing or fails leaves the first status",
    {
        f"{HOP}/send?status=402": 402,
        f"{HOP}/throw?kind=bad-page": 500,
    },
)


@group.case("the default error page takes other exceptions, errors and private paths")
def fallback(site: Site) -> None:
    for path, status in (
        (f"{HOP}/throw?kind=io", 500),
        (f"{HOP}/throw?kind=error", 500),
        ("/detour/WEB-INF/web.xml", 404),
    ):
        response = site.request(path)
        expect(
            (response.status, response.text.split(" | ")[:3]),
            (status, ["fallback", "ERROR", str(status)]),
            path,
        )


@group.case("an UnavailableException takes a servlet out of service, for a time or for good")
def unavailable(site: Site) -> None:
    response = site.request("/detour/resting/rest")
    expect((response.status, response.header("Retry-After") is None), (503, False), "for a time")
    # The specification asks for another 503, where Tomcat gives a 404.
    expect_among(site.status("/detour/resting/where"), (503, 404), "meanwhile")
    for path in ("/detour/retiring/retire", "/detour/retiring/where"):
        expect(site.status(path), 404, path)
