"""The way of a request, by the chapters of the Servlet specification."""

from harness.archive import pack
from harness.fixtures import Fixtures
from harness.group import Group, Layout


def layout(fixtures: Fixtures) -> Layout:
    webapps = {
        f"{name}.war": pack(fixtures.app(f"requests/{name}"))
        for name in ("wire", "detour", "waiting")
    }
    for method in ("basic", "form"):
        members = fixtures.app("requests/members", fill={"METHOD": method.upper()})
        webapps[f"{method}.war"] = pack(members)
    return Layout(
        webapps=webapps,
        ready=[
            "/wire/in/context",
            "/detour/hop/where",
            "/waiting/async/third",
            "/basic/desk/who",
            "/form/desk/who",
        ],
        javax_webapps={"old-waiting.war": pack(fixtures.app("requests/waiting", javax=True))},
        javax_ready=["/old-waiting/async/third"],
    )


group = Group("requests", layout)
