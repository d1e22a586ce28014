"""Stopped apps are collected, whatever they left in the JDK; what cannot be undone is named."""

import os
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import pytest

from harness.archive import pack
from support.host import Host, wait_until
from support.program import installed_jdks

# What the app does, the clean-up that undoes it, and what holds the loader without that.
CAUSES = [
    ("hook", "shutdown-hooks", "ApplicationShutdownHooks.hooks"),
    ("own-timer", "timers", '"Timer-'),
    ("shared-timer", "timers", '"shared-timer"'),
    ("own-pool", "executors", "ThreadPoolExecutor"),
    ("scheduled", "executors", "ScheduledFutureTask"),
    ("fork-join", "executors", "ForkJoinPool"),
    ("sleeper", "threads", '"sleeper"'),
    ("driver", "jdbc-drivers", "DriverManager.registeredDrivers"),
    ("mbean", "mbeans", "Repository"),
    ("listener", "mbean-listeners", "listenerList"),
    ("provider", "security-providers", "ProviderConfig"),
    ("image", "image-providers", "IIORegistry"),
    ("rmi", "rmi", "ObjectTable"),
    ("authenticator", "defaults", "Authenticator.theAuthenticator"),
    ("url-factory", "defaults", "URL.factory"),
    ("property", "defaults", "System.props"),
    ("log-filter", "loggers", "field filter"),
    ("bundle", "caches", "ResourceBundle.cacheList"),
    ("bean-info", "caches", "beans"),
    ("record", "caches", "field asType"),
    ("group", "thread-groups", "field groups"),
    ("inherited", "inherited", '"shared-thread"'),
    ("pool-local", "thread-locals", "field threadLocals"),
    ("request-local", "host-threads", "field threadLocals"),
]
ONLY_ON_17 = {"group"}


@pytest.fixture(scope="module", params=installed_jdks().items(), ids=lambda item: f"jdk{item[0]}")
def lab(request, fixtures, tmp_path_factory):
    shared = fixtures.jar("jvm/shared")
    with Host(tmp_path_factory.mktemp("lab")) as host:
        host.release, home = request.param
        host.entries = fixtures.app("jvm/leaky", against=[shared])
        host.configure({"jvm": {"home": str(home), "class_cache": False}})
        yield host.write({"lib/shared.jar": shared}).start()


def leave(lab, name, cause, skipped="", archive=None):
    """Runs an app that pins its loader, and undeploys it."""
    lab.deploy(name, archive or pack(lab.entries))
    lab.text(f"/{name}/skip?steps={skipped}")
    lab.text(f"/{name}/{cause}")
    lab.undeploy(name)


def survivor(lab, name, collect=True):
    reply = lab.api("/api/leaks/collect", "POST") if collect else lab.api("/api/leaks")
    return next((loader for loader in reply["loaders"] if loader["name"] == name), None)


def path_to(lab, name):
    loader = survivor(lab, name)
    assert loader, "the loader was collected"
    return lab.api(f"/api/leaks/{loader['id']}/path", "POST")


def explained(lab, name, condition):
    try:
        return wait_until(condition)
    except AssertionError:
        pytest.fail(f"held by {path_to(lab, name)}")


def await_collection(lab, name):
    explained(lab, name, lambda: not survivor(lab, name))


def await_path(lab, name, sign):
    """A thread that is about to end may offer a shorter path at first."""

    def signed_path():
        path = path_to(lab, name)
        return sign in "\n".join(path["steps"]) and path

    return explained(lab, name, signed_path)


def test_the_host_prompts_the_collection_by_itself(lab):
    leave(lab, "plain", "nothing")
    wait_until(lambda: not survivor(lab, "plain", collect=False), "the collection")
    assert lab.api("/api/leaks")["collected"] > 0


@pytest.mark.parametrize(("cause", "cleanup", "holder"), CAUSES, ids=[row[0] for row in CAUSES])
def test_a_cause_pins_the_loader_only_without_its_cleanup(lab, cause, cleanup, holder):
    leave(lab, cause, cause)
    await_collection(lab, cause)
    assert "clean-up of" not in lab.log()
    if lab.release == 17 or cause not in ONLY_ON_17:
        leave(lab, f"{cause}-kept", cause, cleanup)
        await_path(lab, f"{cause}-kept", holder)


def test_a_shutdown_hook_runs_when_its_app_stops(lab):
    leave(lab, "hooked", "hook")
    assert any("hooked" in line and "the hook ran" in line for line in lab.log().splitlines())


def test_a_shared_pool_outlives_the_app_that_started_its_thread(lab):
    leave(lab, "first", "shared-pool-works")
    lab.deploy("second", pack(lab.entries))
    assert lab.text("/second/shared-pool-works") == "true"


def open_copies(lab, name):
    copies = 0
    for descriptor in Path(f"/proc/{lab.process.pid}/fd").iterdir():
        with suppress(FileNotFoundError):
            copies += name in os.readlink(descriptor)
    return copies


@pytest.mark.parametrize("skipped", ["", "jar-handles"])
def test_a_jar_that_a_url_opened_is_closed(lab, fixtures, skipped):
    jar = f"opened-{skipped}.jar"
    archive = pack(lab.entries | {f"WEB-INF/lib/{jar}": fixtures.jar("jvm/shared")})
    leave(lab, f"jar{skipped}", "jar", skipped, archive)
    await_collection(lab, f"jar{skipped}")
    wait_until(lambda: open_copies(lab, jar) == (1 if skipped else 0), "the descriptors")


def test_a_leak_in_a_shared_static_is_reported_with_its_path(lab):
    leave(lab, "static", "static")
    wait_until(lambda: survivor(lab, "static")["leaked"], "the verdict")
    assert "(static) has leaked" in lab.log()
    path = await_path(lab, "static", "Shared.KEPT")
    assert not path["soft"]
    assert path["steps"][:2] == [
        "static field shared.Shared.KEPT -> java.util.ArrayList",
        "field elementData -> java.lang.Object[]",
    ]
    assert path["steps"][3:] == [
        "field v0 -> leaky.LeakyProbe$Counter",
        "its class -> class leaky.LeakyProbe$Counter",
        "its loader -> hostel.core.WebAppClassLoader",
    ]


def test_a_path_through_a_soft_reference_says_so(lab):
    leave(lab, "soft", "soft")
    assert await_path(lab, "soft", "field referent")["soft"]


def test_a_thread_that_will_not_end_is_named(lab):
    leave(lab, "stubborn", "stubborn")
    assert "thread 'stubborn' still runs" in lab.log()
    await_path(lab, "stubborn", '"stubborn"')


def test_a_jar_stays_open_for_another_app_that_reads_it(lab, fixtures):
    lab.deploy("owner", pack(lab.entries | {"WEB-INF/lib/a.jar": fixtures.jar("jvm/shared")}))
    lab.deploy("reader", pack(lab.entries))
    lab.text("/owner/skip?steps=")
    hold = f"/reader/hold-jar?url={lab.text('/owner/jar-url')}"
    assert lab.text(hold) == "true"
    lab.undeploy("owner")
    assert lab.text(hold) == "true"


def test_another_apps_request_keeps_its_thread_locals(lab):
    for name in ("going", "staying"):
        lab.deploy(name, pack(lab.entries))
    lab.text("/going/static")
    with ThreadPoolExecutor() as pool:
        kept = pool.submit(lab.text, "/staying/hold-local")
        wait_until(lambda: lab.text("/staying/local") == "held", "the request")
        lab.undeploy("going")
        lab.text("/staying/free-local")
        assert kept.result() == "true"


def test_an_mbean_that_objects_does_not_keep_the_others(lab):
    leave(lab, "clinging", "clinging")
    lab.deploy("counting", pack(lab.entries))
    assert lab.text("/counting/beans") == "20"
