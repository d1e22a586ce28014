"""What frameworks count on where the specification is silent or loose. Both namespaces run it."""

from collections.abc import Callable

from harness.checks import expect
from harness.server import Needs
from harness.site import Site

from . import group

UPLOAD = (
    b'--cut\r\nContent-Disposition: form-data; name="title"\r\n\r\nSoup\r\n'
    b"--cut\r\nContent-Type: text/plain\r\n\r\nnameless\r\n"
    b'--cut\r\nContent-Disposition: form-data; name="file"; filename=""\r\n\r\n\r\n--cut--\r\n'
)


def habit(name: str) -> Callable[[Callable[[Site, str], None]], None]:
    """Makes a case for each namespace of a function that also takes the app's path."""

    def register(check: Callable[[Site, str], None]) -> None:
        for app, needs in (("/habits", Needs.JAKARTA), ("/old-habits", Needs.JAVAX)):

            @group.case(f"{name} ({needs.name.lower()})", needs)
            def run(site: Site, app: str = app) -> None:
                check(site, app)

    return register


def answers(name: str, rows: dict[str, str], status: int = 200) -> None:
    @habit(name)
    def check(site: Site, app: str) -> None:
        for path, text in rows.items():
            response = site.request(f"{app}/do/{path}")
            expect((response.status, response.text), (status, text.format(app)), path)


def upload(site: Site, path: str, kind: str = "form-data") -> str:
    headers = {"Content-Type": f"multipart/{kind}; boundary=cut"}
    return site.request(path, "POST", headers, UPLOAD).text


answers(
    "an include's errors, redirects and buffer size are ignored, after the commit too",
    {
        "include?to=meddle": "<ok | ok | ok | ok>",
        "flushed?to=meddle": "<ok | ok | ok | IllegalStateException",
    },
)
answers("a dispatch runs under the app's loader", {"foreign?to=loader": "true | true"})
answers(
    "a dispatcher's path may hold any letters, and backslashes",
    {"forward": "/é x", "windows": "hello"},
)
answers("a 205 has no body", {"reset-content": ""}, 205)
answers(
    "a file that is included as text loses its byte order mark",
    {f"include?to=/{charset}.txt": "<é>" for charset in ("utf-8-sig", "utf-16")},
)
answers("a path within the app leads to its context", {"own-context": "true"})
answers(
    "dispatch() keeps the request URI as it was sent",
    {path: "{}/do/" + path for path in ("async;colour=red", "async/%c3%a9%20%40")},
)
answers(
    "an Error reaches the caller inside a ServletException",
    {"catch?to=error": "java.lang.AssertionError: on purpose"},
)
answers(
    "an exception that is named before sendError picks the page and reaches it",
    {"name?typed": "by-type | ArithmeticException", "name": "by-status | IOException"},
    500,
)
answers(
    "a page for the status is given the exception as it was thrown",
    {"nested": "by-status | ServletException", "error": "by-status | ServletException"},
    500,
)


@habit("an include can set a header through the response beneath its own")
def beneath(site: Site, app: str) -> None:
    for path in ("include?to=by-first", "include?to=unwrap", "wrapped?to=unwrap"):
        response = site.request(f"{app}/do/{path}")
        expect((response.header("X-Inner"), response.header("X-Ignored")), ("yes", None), path)
    expect(response.header("X-After"), "true", "the caller's wrapper afterwards")


@habit("an include that is the first to write can choose the charset")
def charset(site: Site, app: str) -> None:
    response = site.request(f"{app}/do/untyped?to=encode")
    expect(response.header("Content-Type"), "text/plain;charset=utf-16be", "type")
    expect(response.body, "é".encode("utf-16-be"), "body")


@habit("a forward ends a wrapped response")
def ended(site: Site, app: str) -> None:
    response = site.request(f"{app}/do/late-header")
    expect((response.text, response.header("X-Late")), ("hello", None), "body, header")


@habit("sendError with a status that is no error sends the headers and no page")
def no_error(site: Site, app: str) -> None:
    for status in (200, 302, 304):
        response = site.request(f"{app}/do/send?status={status}")
        expect((response.status, response.header("ETag"), response.text), (status, '"1"', ""), "")


@habit("context.xml can allow uploads to every servlet")
def casual(site: Site, app: str) -> None:
    expect(upload(site, f"{app}/body/field"), "Soup", "a field")


@habit("any multipart type has parts, whose fields are then parameters")
def mixed(site: Site, app: str) -> None:
    for kind in ("form-data", "mixed"):
        expect(upload(site, f"{app}/body/parts", kind), "[title:null, file:] | Soup | null", kind)
    expect(upload(site, f"{app}/body/field", "mixed"), "null", "before getParts")


@habit("a cookie may be named like an attribute")
def cookie_names(site: Site, app: str) -> None:
    response = site.request(f"{app}/body/cookie", headers={"Cookie": "path=a; $b=c; domain=d"})
    expect(response.text, "[path, $b, domain]", "names")
    expect(response.cookie("version"), {"value": "2"}, "the new cookie")


@habit("a cookie's value is UTF-8 both ways")
def cookie_charset(site: Site, app: str) -> None:
    sent = "Zoë".encode().decode("latin-1")
    response = site.request(f"{app}/body/accents", headers={"Cookie": f"name={sent}"})
    expect((response.text, response.cookie("name")), ("Zoë", {"value": sent}), "read, written")


@habit("a request may go asynchronous once its reply has left")
def answer_first(site: Site, app: str) -> None:
    expect(site.status(f"{app}/do/answer-first"), 200, "status")
    site.wait_for(f"{app}/do/went-on", "ok")


# Tomcat 9 makes it a 500.
group.table(
    "a timeout keeps the status of an earlier sendError", {"/habits/do/refuse-and-wait": 409}
)
