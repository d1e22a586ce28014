"""ServletContext, configuration from code, the life cycle, injection, JNDI and tag libraries."""

from harness.archive import pack
from harness.checks import expect, expect_within
from harness.fixtures import Fixtures
from harness.group import Group, Layout
from harness.server import Needs
from harness.site import Site


def configured(fixtures: Fixtures, namespace: str) -> bytes:
    services = f"WEB-INF/classes/META-INF/services/{namespace}.servlet.ServletContainerInitializer"
    app = fixtures.app("context/configured", javax=namespace == "javax")
    return pack(app | {services: b"configured.Setup\n"})


def layout(fixtures: Fixtures) -> Layout:
    taglib = {"taglib.jar": fixtures.jar("context/taglib")}
    return Layout(
        webapps={
            "jakarta.war": configured(fixtures, "jakarta"),
            "managed.war": pack(fixtures.app("context/managed") | {"empty.txt": b""}),
            "complete.war": pack(fixtures.app("context/complete")),
            "tagged.war": pack(fixtures.app("context/tagged", libs=taglib)),
        },
        ready=["/jakarta/late", "/managed/ask/calls", "/complete/ask/state", "/tagged/report/"],
        javax_webapps={"javax.war": configured(fixtures, "javax")},
        javax_ready=["/javax/late"],
    )


group = Group("context", layout)

CONFIGURED = {
    "initializers, declared then added listeners, filters and servlets start in that order": {
        "/ask/order": "initializer given null | declared listener | added listener | filter"
        " | early | unfinished | late",
    },
    "a taken pattern or name is refused whole": {
        "/ask/note?mapping": "[/late] | [] | null | IllegalArgumentException",
        "/early": 404,
    },
    "an init parameter is set once": {
        "/ask/note?params": "true | false | [word] | {word=one} | IllegalArgumentException",
        "/first": "early | one | null",
    },
    "filters from code match before or after the declared ones, and those by name last": {
        "/late": "late | null | before declared after named",
    },
    "registrations can be read back": {
        "/ask/registrations": "[/first] | configured.Setup$Named | null | true"
        " | org.apache.jasper.servlet.JspServlet | [/late] | [late]",
    },
    "a JSP file can be added as a servlet": {"/page": "page at /page\n"},
    "security from code leaves the descriptor's patterns alone": {
        "/ask/note?security": "[/declared-open]",
        "/closed": 403,
        "/declared-open": 200,
    },
    "settings from code reach requests and sessions": {
        "/ask/note?settings": "false | true | NullPointerException | IllegalArgumentException"
        " | IllegalArgumentException",
        "/ask/settings": "blue | 9 | 420 | [COOKIE] | UTF-16 | the added listener",
    },
    "only a declared listener may configure, and it may add no context listener": {
        "/ask/note?declared": "ok | IllegalArgumentException",
        "/ask/note?added": "UnsupportedOperationException | UnsupportedOperationException | blue",
    },
    "a servlet that starts with the app can still add another": {"/latest": "latest | null | null"},
    "nothing can be configured once the app has started": {
        "/ask/sealed": " | ".join(["IllegalStateException"] * 5),
    },
    "the context describes the app": {
        "/ask/about": "Configured | 3.1 | true | true | null | null | null",
    },
    "the context finds resources": {
        "/ask/resources": "spaced | spaced | [/notes/a b.txt] | null | null"
        " | IllegalArgumentException | IllegalArgumentException | null",
    },
    "an attribute listener is given the old value": {
        "/ask/attributes": "added 1 | replaced 1 | removed 2",
    },
}

for namespace, needs in (("jakarta", Needs.JAKARTA), ("javax", Needs.JAVAX)):
    for name, rows in CONFIGURED.items():
        paths = {f"/{namespace}{path}": expected for path, expected in rows.items()}
        group.table(f"{name} ({namespace})", paths, needs)

group.exchange(
    "security from code can leave one method open", "/jakarta/closed", method="POST", body=b""
)


@group.case("the session cookie takes its settings from code")
def session_cookie(site: Site) -> None:
    expect_within(
        site.request("/jakarta/ask/settings").header("Set-Cookie"), "TICKET=", "Max-Age=60"
    )


group.table(
    "a servlet whose init failed is tried again, and the rest of the app runs",
    {
        "/managed/retried?1": 500,
        "/managed/retried?2": "in service",
        "/managed/at-startup": "in service",
    },
)
group.table(
    "a servlet that is unavailable for good is gone",
    {
        "/managed/never?1": 404,
        "/managed/never?2": 404,
        "/managed/retiring?1": 404,
        "/managed/retiring?2": 404,
    },
)


@group.case("a servlet that is unavailable for a while says so, and comes back")
def unavailable(site: Site) -> None:
    response = site.request("/managed/resting")
    expect((response.status, response.header("Retry-After") is not None), (503, True), "the reply")
    site.wait_for("/managed/resting", "in service")


group.table(
    "resources are injected into fields and setters, then post-construct methods run",
    {
        "/managed/ask/injected": "42 | by default | hello | 0.5 | hello",
        "/managed/ask/calls": "inherited | own with 42 | init",
    },
)
group.table(
    "an override of a marked method is called, and a target gives an entry its type",
    {"/managed/heir/state": "set to 42 | 42", "/managed/heir/url": "there"},
)
group.exchange(
    "a range of an empty file is ignored",
    "/managed/empty.txt",
    headers={"Range": "bytes=0-"},
    status=200,
)
group.table(
    "metadata-complete turns off @Resource and @PostConstruct",
    {"/complete/ask/state": "not injected | not called"},
)
group.table(
    "java:comp/env holds the entries of web.xml and context.xml",
    {
        "/managed/ask/lookup?java:comp/env/count": "42",
        "/managed/ask/lookup?java:/comp/env/nested/unit": "0.5",
        "/managed/ask/lookup?java:comp/env/overridden": "from context.xml",
        "/managed/ask/lookup?java:comp/env/made": "made of clay",
        "/managed/ask/lookup?java:comp/env/absent": "NameNotFoundException",
        "/managed/ask/relative": "0.5 | unit | 0.5",
    },
)
group.table(
    "an app's names reach its own threads and no other app",
    {"/managed/ask/thread": "42", "/complete/ask/names": "NameNotFoundException"},
)
group.table(
    "an app can bind names, but not under java:comp",
    {"/managed/ask/bind": "value | NameAlreadyBoundException | OperationNotSupportedException"},
)
group.table("an app can use its own JNDI provider", {"/managed/ask/factory": "echo anything | 42"})

group.table("EL works in an app with no JSP", {"/complete/ask/el": "6"})
group.table(
    "tags, tag files, functions and listeners come from TLDs in jars and in web.xml",
    {"/tagged/tags.jsp": "[HAHA!] | ff | by the listener\n"},
)
group.table(
    "a jsp-file servlet has its own parameters and paths",
    {"/tagged/report/q1": "Sales | /q1 | true\n"},
)
group.exchange(
    "a property group makes pages of its files, with its settings",
    "/tagged/grouped.page",
    text="head: é ${ignored}",
)
group.table(
    "JSP documents, pages in jars, error pages and forwards run",
    {
        "/tagged/document.jspx": "<sum>5</sum>",
        "/tagged/packed.jsp": "from the jar: 2",
        "/tagged/fails.jsp": "sorry: why\n",
        "/tagged/forward.jsp": "forwarded Ann\n",
    },
)
