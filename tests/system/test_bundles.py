"""Libraries in bundles/, shared by apps and changed while they serve."""

import json

import pytest

from harness.archive import pack
from harness.fixtures import system_jar
from support.host import wait_until
from support.load import Load
from support.program import hostel

MANIFEST = "META-INF/MANIFEST.MF"
JAKARTA = "https://jakarta.ee/xml/ns/jakartaee"
OLD = 'greeting;version="[1,2)"'


@pytest.fixture
def greeting(fixtures):
    def build(version, text=None, headers="", classes=True):
        manifest = (
            f"Bundle-SymbolicName: greeting\nBundle-Version: {version}\n"
            f"Export-Package: greeting;version={version}\n{headers}"
        )
        code = fixtures.library("bundles/greeting", fill={"TEXT": text or version})
        extras = {MANIFEST: manifest.encode(), "greeting/note.txt": version.encode()}
        return pack(code | extras if classes else extras)

    return build


@pytest.fixture
def user(fixtures, greeting):
    """A WAR with a private copy of the library, whose text is "private"."""

    def build(imports=None, private=True):
        entries = fixtures.app("bundles/user", libs={"greeting.jar": greeting("0", "private")})
        if not private:
            del entries["WEB-INF/lib/greeting.jar"]
        headers = {MANIFEST: f"Import-Package: {imports}\n".encode()} if imports else {}
        return pack(entries | headers)

    return build


def all_loaders(node):
    yield node
    for child in node["children"]:
        yield from all_loaders(child)


def test_apps_share_a_version_or_take_their_own(host, greeting, user, jdk_home):
    host.configure({"jvm": {"home": str(jdk_home)}, "apps": {"unchanged": {"imports": [OLD]}}})
    host.write(
        {
            "bundles/greeting-1.jar": greeting("1", headers="Bundle-Activator: greeting.Start\n"),
            "bundles/greeting-2.jar": greeting("2"),
            "webapps/old.war": user(OLD),
            "webapps/new.war": user("greeting"),
            "webapps/unchanged.war": user(),
            "webapps/alone.war": user(),
        }
    ).start()
    apps = ["old", "unchanged", "new", "alone"]
    assert [host.text(f"/{app}/text") for app in apps] == ["1", "1", "2", "private"]
    assert [host.text(f"/{app}/count") for app in apps] == ["1", "2", "1", "1"]
    assert host.text("/new/resource") == "2"
    assert host.text("/new/reflect") == "2"
    assert "activator greeting.Start is not run" in host.log()

    why = host.api("/api/apps/old/classes/greeting.Greeting")
    assert why["winner"]["reason"] == "import"
    assert why["winner"]["loader"]["name"] == "greeting 1.0.0"
    assert '"shadowed"' in json.dumps(why)
    old = next(n for n in all_loaders(host.api("/api/loaders")["root"]) if n["name"] == "old")
    assert [wire["provider"]["name"] for wire in old["wires"]] == ["greeting 1.0.0"]


def test_real_libraries_serve_from_bundles(host, user):
    jars = ["junit", "junit4", "hamcrest", "guava"]
    jars += [f"jackson-{part}" for part in ("core", "annotations", "databind")]
    host.write({f"bundles/{name}.jar": system_jar(f"{name}.jar") for name in jars})
    imports = {
        "three": ['junit.*;bundle-version="[3,4)"'],
        "four": ["junit.*;bundle-version=4", "com.fasterxml.jackson.*", "com.google.common.*"],
    }
    host.configure({"apps": {app: {"imports": clauses} for app, clauses in imports.items()}})
    host.write({f"webapps/{app}.war": user() for app in imports}).start()
    assert host.text("/three/junit").startswith("3.")
    assert host.text("/four/junit").startswith("4.")
    assert host.text("/four/json") == '{"a":[1]}'


def test_a_bundle_sees_only_what_it_imports_or_is_delegated(host, greeting, user):
    host.configure({"bundles": {"boot_delegation": ["javax.crypto"]}})
    host.write(
        {
            "lib/junit.jar": system_jar("junit.jar"),
            "bundles/greeting.jar": greeting("1", headers="Import-Package: junit.runner\n"),
            "webapps/shop.war": user(OLD),
        }
    ).start()
    assert "common" in host.text("/shop/loader?name=junit.framework.Test")
    for name in ("junit.runner.Version", "javax.crypto.Cipher"):
        assert host.text(f"/shop/through?name={name}") == f"class {name}"
    for name in ("junit.framework.Test", "javax.sql.DataSource", "user.User"):
        assert host.text(f"/shop/through?name={name}") == "ClassNotFoundException"


def test_changes_restart_only_their_users_and_free_the_old_loaders(host, greeting, user):
    host.write(
        {
            "bundles/greeting-1.jar": greeting("1"),
            "bundles/greeting-2.jar": greeting("2"),
            "webapps/old.war": user(OLD),
            "webapps/new.war": user("greeting;version=2"),
        }
    ).start()
    untouched = host.text("/new/started"), host.text("/new/count")
    added, replaced = greeting("1.1", "added"), greeting("1.1", "replaced")

    def await_text(text):
        wait_until(lambda: host.text("/old/text") == text, f"the text {text}")

    with Load(host.port, "/old/text") as load:
        await_text("1")
        host.write({"bundles/greeting-1.1.jar": added})
        await_text("added")
        host.write({"bundles/greeting-1.1.jar": replaced})
        await_text("replaced")
        (host.base / "bundles/greeting-1.1.jar").unlink()
        await_text("1")
    assert load.failures == []
    assert untouched == (host.text("/new/started"), "1")
    assert host.text("/new/count") == "2"

    def is_collected():  # three runs of the app, and two bundles
        leaks = host.api("/api/leaks/collect", "POST")
        return leaks["collected"] == 5 and leaks["loaders"] == []

    wait_until(is_collected, "the old loaders to be collected")
    wait_until(lambda: len(list(host.base.glob("work/tmp/bundles/*"))) == 2, "old copies to go")


def test_a_removal_is_refused_until_its_last_user_is_gone(host, greeting, user):
    host.write({"bundles/greeting.jar": greeting("1"), "webapps/shop.war": user(OLD)}).start()
    (host.base / "bundles/greeting.jar").unlink()
    reason = "it would leave the app shop unresolved: needs package greeting [1.0.0,2.0.0)"
    wait_until(lambda: reason in host.log(), "the refusal")
    assert reason in host.api("/api/loaders")["bundles_refused"]
    assert (host.text("/shop/text"), host.text("/shop/resource")) == ("1", "1")
    host.undeploy("shop")
    wait_until(lambda: host.api("/api/loaders")["bundles"] == [], "the removal")


def test_an_app_that_lacks_a_bundle_says_so_and_starts_when_it_comes(host, greeting, user):
    host.configure({"apps": {"shop": {"imports": [OLD]}}})
    host.write({"webapps/shop.war": user()}).start()
    assert "needs package greeting [1.0.0,2.0.0): nothing exports it" in host.app("shop")["error"]
    host.write({"bundles/broken.jar": "<html>", "bundles/greeting.jar": greeting("1")})
    wait_until(lambda: host.request("/shop/text").status == 200, "the app to start")
    assert "not a zip archive" in host.api("/api/loaders")["bundles"][0]["error"]


def test_a_replacement_that_lacks_a_bundle_takes_over_when_it_comes(host, greeting, user):
    host.write({"bundles/greeting-1.jar": greeting("1"), "webapps/shop.war": user(OLD)}).start()
    host.write({"webapps/shop.war": user("greeting;version=2", private=False)})
    wait_until(lambda: "outside the range" in (host.app("shop").get("error") or ""), "the failure")
    host.write({"bundles/greeting-1.1.jar": greeting("1.1")})
    wait_until(lambda: host.text("/shop/text") == "1.1", "the older version to be rewired")
    host.write({"bundles/greeting-2.jar": greeting("2")})
    wait_until(lambda: host.text("/shop/text") == "2", "the replacement")


@pytest.fixture
def eager():
    """A WAR that cannot start, for want of a class in the package that it imports."""
    listener = "<listener><listener-class>greeting.Listener</listener-class></listener>"
    return pack(
        {
            MANIFEST: b"Import-Package: greeting\n",
            "WEB-INF/web.xml": f'<web-app xmlns="{JAKARTA}">{listener}</web-app>'.encode(),
            "index.html": b"up",
        }
    )


def test_an_app_that_missed_a_class_is_tried_again(host, greeting, eager):
    host.write({"webapps/shop.war": eager}).start()
    assert "greeting.Listener" in host.app("shop")["error"]
    host.write({"bundles/greeting.jar": greeting("1")})
    wait_until(lambda: host.log().count("not deployed") == 2, "a second try")


def test_headers_from_a_build_tool_stop_no_war(host, greeting, user):
    war = user("greeting;version=5,org.osgi.framework,javax.servlet;version=3")
    host.write({"bundles/greeting.jar": greeting("1"), "webapps/shop.war": war}).start()
    assert host.text("/shop/text") == "private"


def test_check_follows_wires(host, greeting, user):
    war = user(OLD, private=False)
    host.write({"bundles/greeting.jar": greeting("1"), "webapps/shop.war": war})
    assert hostel("check", "--base", host.base, "shop").returncode == 0
    host.write({"bundles/greeting.jar": greeting("1", classes=False)})
    result = hostel("check", "--json", "--base", host.base, "shop")
    findings = json.loads(result.stdout)["findings"]
    assert ("NoClassDefFoundError", "greeting.Greeting") in {
        (finding["error"], finding["target"]) for finding in findings
    }
    host.write({"bundles/greeting.jar": greeting("2")})
    result = hostel("check", "--base", host.base, "shop")
    assert result.returncode == 1
    assert "greeting 2.0.0 exports 2.0.0 (outside the range)" in result.stderr
