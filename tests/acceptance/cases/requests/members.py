"""Sessions and logins as a request sees them (chapters 7 and 13).

Rows read: user | principal | auth type | in role staff | in its alias | in role "*".
"""

import base64

from harness.checks import expect, expect_among
from harness.client import FORM, Response
from harness.site import Site

from . import group

PASSWORD = "ann-password"


def basic(password: str) -> dict[str, str]:
    return {"Authorization": "Basic " + base64.b64encode(f"ann:{password}".encode()).decode()}


def cookie_of(response: Response) -> dict[str, str]:
    return {"Cookie": "JSESSIONID=" + response.cookie("JSESSIONID").get("value", "")}


group.table(
    "a visitor is nobody", {"/basic/desk/who": "null | null | null | false | false | false"}
)


@group.case("BASIC challenges, by a constraint or by authenticate, and then knows the user")
def challenge(site: Site) -> None:
    for path in ("/basic/staff/who", "/basic/desk/authenticate"):
        for headers in ({}, basic("wrong")):
            response = site.request(path, headers=headers)
            offer = (response.header("WWW-Authenticate") or "").partition(",")[0]
            expect((response.status, offer), (401, 'Basic realm="Members"'), path)
        expect(site.read(path, basic(PASSWORD)), "ann | ann | BASIC | true | true | false", path)


group.table(
    "login needs the right password and nobody logged in",
    {
        f"/basic/desk/login?password={PASSWORD}": "ok | ann | ServletException | ok | null",
        "/basic/desk/login?password=wrong": "ServletException | null | ServletException | ok | null",
    },
)


@group.case("FORM shows its page, then its error page, and at last repeats the first request")
def form(site: Site) -> None:
    first = site.request("/form/staff/order", "POST", FORM, b"item=tea")
    expect(first.text, "form | GET", "the login page")

    def submit(password: str) -> Response:
        body = f"j_username=ann&j_password={password}".encode()
        return site.request("/form/staff/j_security_check", "POST", FORM | cookie_of(first), body)

    expect(submit("wrong").text, "refused", "the error page")
    accepted = submit(PASSWORD)
    expect_among(accepted.status, (302, 303), "status")
    expect(accepted.header("Location"), "/form/staff/order", "Location")
    cookie = cookie_of(accepted if accepted.cookie("JSESSIONID") else first)
    expect(site.read("/form/staff/order", cookie), "ann | POST | tea", "the first request")


group.table("authenticate shows the FORM login page", {"/form/desk/authenticate": "form | GET"})


@group.case("a request tells where its session id came from, and whether it is valid")
def requested(site: Site) -> None:
    path = "/basic/desk/requested"
    cookie = cookie_of(site.request("/basic/desk/links"))
    expect(site.read(path), "false | false | false | false", "none")
    expect(site.read(path, cookie), "true | true | true | false", "a cookie")
    expect(site.read(f"{path};jsessionid=STALE"), "true | false | false | true", "a stale link")


group.table(
    "a session cannot be renamed before it exists, or made after the commit",
    {
        "/basic/desk/no-session": "IllegalStateException",
        "/basic/desk/late-session": "IllegalStateException",
    },
)
group.table(
    "only links into the app carry the session id",
    {
        "/basic/desk/links": "a;jsessionid=ID?b=c#d | /basic/a;jsessionid=ID | http://other.test/a | /other/a",
    },
)
