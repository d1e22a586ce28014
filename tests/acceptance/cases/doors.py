"""Corners of constraints, welcome files and the files of jars, each in an app with no code."""

from harness.archive import pack
from harness.fixtures import Fixtures
from harness.group import Group, Layout


def constraint(pattern: str, access: str = "") -> str:
    collection = f"<web-resource-name>r</web-resource-name><url-pattern>{pattern}</url-pattern>"
    return (
        f"<security-constraint><web-resource-collection>{collection}</web-resource-collection>"
        f"{access}</security-constraint>"
    )


def app(descriptor: str, files: dict[str, bytes]) -> bytes:
    return pack(files | {"WEB-INF/web.xml": f"<web-app>{descriptor}</web-app>".encode()})


def layout(_: Fixtures) -> Layout:
    home = "<welcome-file-list><welcome-file>/WEB-INF/home.txt</welcome-file></welcome-file-list>"
    nobody = "<auth-constraint/>"
    jar = pack(
        {f"META-INF/resources/{name}": b"in the jar" for name in ("a.jsp", "a.key", "a.txt")}
    )
    webapps = {
        "root.war": app(constraint("/", nobody) + constraint("/*"), {"a.txt": b"open"}),
        "empty.war": app("<welcome-file-list/>", {"index.html": b"usual"}),
        "inner.war": app(home, {"WEB-INF/home.txt": b"home", "WEB-INF/other.txt": b"other"}),
        "jarred.war": app(constraint("*.key", nobody), {"WEB-INF/lib/a.jar": jar}),
    }
    ready = ["/root/a.txt", "/empty/index.html", "/inner/", "/jarred/a.txt"]
    return Layout(webapps=webapps, ready=ready)


group = Group("doors", layout)
group.table(
    'a constraint on "/" holds for the root beside "/*"', {"/root/": 403, "/root/a.txt": "open"}
)
group.table("an empty list of welcome files leaves the usual ones", {"/empty/": "usual"})
group.table(
    "a welcome file may lie in WEB-INF, which stays closed",
    {"/inner/": "home", "/inner/WEB-INF/home.txt": 404, "/inner/WEB-INF/other.txt": 404},
)
group.table(
    "a slash after the name of a jar's file leads round no rule",
    {
        "/jarred/a.txt": "in the jar",
        "/jarred/a.key": 403,
        "/jarred/a.key/": 404,
        "/jarred/a.jsp/": 404,
    },
)
