"""How an app starts, fails to start, and stops."""

import re

import pytest

from harness.archive import pack
from harness.fixtures import system_jar
from support.host import wait_until

UP = ["initializer", "First up", "Second up", "filter up", "servlet up"]
DOWN = ["servlet down", "servlet released", "filter down", "Second down", "First down"]


@pytest.fixture(scope="module")
def running(shared_host):
    return shared_host.start()


def staged(fixtures, fails="nowhere"):
    return pack(fixtures.app("context/staged", fill={"FAILS": fails}))


def stages(host, since, last):
    def seen():
        return re.findall(r"<([\w ]+)>$", host.log()[since:], re.MULTILINE)

    wait_until(lambda: last in seen(), last)
    return seen()


@pytest.mark.parametrize("fails", ["nowhere", "servlet down", "Second down"])
def test_everything_stops_in_reverse_whatever_fails(running, fixtures, fails):
    since = len(running.log())
    running.deploy("staged", staged(fixtures, fails))
    running.undeploy("staged")
    assert stages(running, since, DOWN[-1]) == UP + DOWN


@pytest.mark.parametrize(
    ("fails", "culprit", "expected"),
    [
        ("initializer", "initializer staged.Stages", UP[:1]),
        ("First up", "listener staged.Stages$First", UP[:2] + DOWN[-1:]),
        ("filter up", "filter gate", UP[:4] + DOWN[-2:]),
    ],
)
def test_a_failed_start_names_its_cause_and_is_undone(running, fixtures, fails, culprit, expected):
    since = len(running.log())
    reply = running.admin("/api/apps/failing", "PUT", staged(fixtures, fails))
    assert reply.status // 100 == 4
    assert culprit in reply.text
    assert "the disk is on fire" in reply.text
    assert stages(running, since, expected[-1]) == expected
    assert "at staged.Stages.pass(" in running.log()[since:]


def test_a_servlet_that_fails_at_startup_is_logged(running, fixtures):
    running.deploy("limping", staged(fixtures, "servlet up"))
    assert "starting servlet page: java.lang.IllegalStateException: outer" in running.log()
    assert running.request("/limping/page").status == 500


def test_a_missing_listener_class_is_named(running):
    descriptor = b"<web-app><listener><listener-class>a.Gone</listener-class></listener></web-app>"
    reply = running.admin("/api/apps/gone", "PUT", pack({"WEB-INF/web.xml": descriptor}))
    assert reply.status // 100 == 4
    assert "a.Gone" in reply.text


def test_a_thread_that_outlives_its_app_is_refused(running, fixtures):
    running.deploy("stray", staged(fixtures))
    running.text("/stray/page", method="POST", body=b"")
    running.undeploy("stray")
    wait_until(lambda: "the stray thread heard: the app has stopped" in running.log())


def test_a_resting_servlet_answers_503_throughout(running, acceptance_fixtures):
    running.deploy("managed", pack(acceptance_fixtures.app("context/managed")))
    for _ in range(2):
        response = running.request("/managed/busy")
        assert response.status == 503
        assert response.header("Retry-After")


def test_the_first_app_to_use_jasper_or_a_pool_is_not_pinned_by_them(
    host, fixtures, acceptance_fixtures
):
    taglib = {"taglib.jar": acceptance_fixtures.jar("context/taglib")}
    driver = {"h2.jar": system_jar("h2.jar")}
    apps = {
        "/pages/controller/show": acceptance_fixtures.app("servlet/pages"),
        "/tagged/tags.jsp": acceptance_fixtures.app("context/tagged", libs=taglib),
        "/pooled/query?source=small&sql=select+1": fixtures.app("context/pooled", libs=driver),
    }
    host.start()
    for path, app in apps.items():
        name = path.split("/")[1]
        host.deploy(name, pack(app))
        host.text(path)
        host.undeploy(name)

    def all_collected():
        host.api("/api/leaks/collect", "POST", b"")
        return host.api("/api/leaks")["collected"] == len(apps)

    wait_until(all_collected, "the apps' loaders to be collected")
