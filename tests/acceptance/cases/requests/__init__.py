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
    marked = {f"{charset}.txt": "é".encode(charset) for charset in ("utf-8-sig", "utf-16")}
    webapps["habits.war"] = pack(fixtures.app("requests/habits") | marked)
    return Layout(
        webapps=webapps,
        ready=[
            "/wire/in/context",
            "/detour/hop/where",
            "/waiting/async/third",
            "/habits/do/hello",
            "/basic/desk/who",
            "/form/desk/who",
        ],
        javax_webapps={
            "old-waiting.war": pack(fixtures.app("requests/waiting", javax=True)),
            "old-habits.war": pack(fixtures.app("requests/habits", javax=True) | marked),
        },
        javax_ready=["/old-waiting/async/third", "/old-habits/do/hello"],
    )


group = Group("requests", layout)
