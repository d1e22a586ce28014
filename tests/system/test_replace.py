"""Replacing, stopping and rolling back an app, and what a restart makes of each."""

import re
from concurrent.futures import ThreadPoolExecutor

import pytest

from support.host import wait_until, write_tree
from support.load import Load
from support.tenant import label_of, tenant, tenant_entries


def life_events(host):
    return re.findall(r"\[shop\] (\w+ (?:up|down))", host.log())


def restart(host):
    assert host.stop() == 0
    host.start()


@pytest.mark.parametrize(
    ("redeploy", "events"),
    [("pause", ["red up", "red down", "blue up"]), ("overlap", ["red up", "blue up", "red down"])],
)
def test_a_replacement_fails_no_request_and_keeps_sessions(host, fixtures, redeploy, events):
    host.configure({"defaults": {"redeploy": redeploy}}).start()
    host.deploy("shop", tenant(fixtures, "red"))
    session = host.request("/shop/do/visit").cookie("JSESSIONID")["value"]
    with Load(host.port, "/shop/do/label") as load:
        for visit, label in enumerate(["blue", "red"] * 5, start=2):
            host.deploy("shop", tenant(fixtures, label))
            assert [label_of(host, "/shop"), host.text("/shop/label.txt")] == [label, label]
            visits = host.text("/shop/do/visit", headers={"Cookie": f"JSESSIONID={session}"})
            assert visits == str(visit)
        wait_until(lambda: load.count > 20)
    assert load.failures == []
    assert life_events(host)[:3] == events


def test_a_request_in_flight_ends_on_the_old_version(host, fixtures, tmp_path):
    host.start().deploy("shop", tenant(fixtures, "red"))
    with ThreadPoolExecutor() as pool:
        slow = pool.submit(host.text, f"/shop/do/wait?for={tmp_path}/go")
        wait_until(lambda: host.app("shop")["counters"]["active"] == 1)
        put = pool.submit(host.deploy, "shop", tenant(fixtures, "blue"))
        wait_until(lambda: host.app("shop")["activity"] == "stopping")
        held = pool.submit(label_of, host, "/shop")
        wait_until(lambda: host.app("shop")["counters"]["queued"] == 1)
        (tmp_path / "go").touch()
        assert [slow.result(), held.result(), put.result()["state"]] == ["red", "blue", "running"]


def test_a_failed_upload_brings_the_old_version_back(host, fixtures):
    red = tenant(fixtures, "red")
    host.start().deploy("shop", red)
    with Load(host.port, "/shop/do/label") as load:
        refusal = host.deploy("shop", tenant(fixtures, "blue", "fails"), status=422)
    assert "the database is down" in refusal["error"]
    assert load.failures == []
    assert label_of(host, "/shop") == "red"
    assert "the database is down" in host.app("shop")["error"]
    assert [path.read_bytes() for path in host.webapps.iterdir()] == [red]
    restart(host)
    assert label_of(host, "/shop") == "red"


def test_a_failed_drop_leaves_the_old_version_serving_even_after_a_restart(host, fixtures):
    host.write({"webapps/shop.war": tenant(fixtures, "red")}).start()
    host.write({"webapps/shop.war": tenant(fixtures, "blue", "fails")})
    for _ in range(2):
        assert "the database is down" in wait_until(lambda: host.app("shop")["error"])
        assert label_of(host, "/shop") == "red"
        restart(host)


def test_a_failed_first_upload_leaves_nothing_but_its_log(host, fixtures):
    host.start().deploy("shop", tenant(fixtures, "red", "fails"), status=422)
    assert host.app("shop") is None
    assert label_of(host, "/shop") == 404
    assert list(host.webapps.iterdir()) + list(host.base.glob("work/apps/*")) == []
    assert "at tenant.Life" in str(host.api("/api/apps/shop/log"))


def test_stop_start_and_reload(host, fixtures):
    host.write({"webapps/shop.war": tenant(fixtures, "red")}).start()
    run = host.text("/shop/do/run")
    host.api("/api/apps/shop/start", "POST")
    assert host.text("/shop/do/run") == run
    host.api("/api/apps/shop/reload", "POST")
    assert host.text("/shop/do/run") != run

    assert host.api("/api/apps/shop/stop", "POST")["state"] == "stopped"
    assert label_of(host, "/shop") == 503
    restart(host)
    assert [host.app("shop")["state"], label_of(host, "/shop")] == ["stopped", 503]
    assert host.api("/api/apps/shop/start", "POST")["state"] == "running"
    restart(host)
    assert label_of(host, "/shop") == "red"


def test_rolling_back_goes_through_the_kept_versions(host, fixtures):
    host.configure({"defaults": {"versions_kept": 2}}).start()
    for label in ("red", "red", "blue", "green"):
        app = host.deploy("shop", tenant(fixtures, label))
    assert [version["id"] for version in app["versions"]] == [2, 3, 4]
    assert len(list(host.base.glob("work/apps/shop/*/shop.war"))) == 3

    for label in ("blue", "red"):
        host.api("/api/apps/shop/rollback", "POST")
        assert label_of(host, "/shop") == label
        assert (host.webapps / "shop.war").read_bytes() == tenant(fixtures, label)
    assert "no earlier" in host.api("/api/apps/shop/rollback", "POST", status=422)["error"]
    restart(host)
    assert label_of(host, "/shop") == "red"
    host.api("/api/apps/shop/rollback?version=4", "POST")
    assert label_of(host, "/shop") == "green"


def test_what_an_app_wrote_in_its_folder_survives_a_restart(host, fixtures):
    host.write({"webapps/shop.war": tenant(fixtures, "red")}).start()
    host.text("/shop/do/write?path=/upload.txt")
    assert host.stop() == 0
    host.write({"webapps/shop.war": tenant(fixtures, "red")}).start()  # as a restored backup has it
    assert host.text("/shop/upload.txt") == "written"


def test_undeploying_retires_the_archive_or_folder(host, fixtures):
    write_tree(host.webapps / "loose", tenant_entries(fixtures, "blue"))
    host.write({"webapps/shop.war": tenant(fixtures, "red")}).start()
    for name in ("shop", "loose"):
        host.undeploy(name)
        assert label_of(host, f"/{name}") == 404
    [archive] = host.webapps.glob(".retired/*-shop.war")
    [label] = host.webapps.glob(".retired/*-loose/label.txt")
    assert [archive.read_bytes(), label.read_text()] == [tenant(fixtures, "red"), "blue"]
    assert list(host.base.glob("work/apps/*")) == []
    host.api("/api/apps/shop", "DELETE", status=404)


def test_an_upload_over_a_folder_retires_the_folder(host, fixtures):
    write_tree(host.webapps / "shop", tenant_entries(fixtures, "red"))
    host.start().deploy("shop", tenant(fixtures, "blue"))
    assert label_of(host, "/shop") == "blue"
    assert [path.read_text() for path in host.webapps.glob(".retired/*/label.txt")] == ["red"]


def test_deploys_of_one_name_take_turns(host, fixtures):
    archives = [tenant(fixtures, label) for label in ["red", "blue"] * 4]
    host.start()
    with ThreadPoolExecutor(len(archives)) as pool:
        list(pool.map(lambda archive: host.deploy("shop", archive), archives))
    assert [event.split()[1] for event in life_events(host)] == ["up", "down"] * 7 + ["up"]
    assert (host.webapps / "shop.war").read_bytes() == tenant(fixtures, label_of(host, "/shop"))
