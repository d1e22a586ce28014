"""WARs as their makers released them."""

import json

import pytest
from conftest import BUILT


def test_every_app_is_running(host):
    states = {app["name"]: app["state"] for app in host.api("/api/apps")["apps"]}
    assert states == {war.stem: "running" for war in BUILT.glob("*.war")}


@pytest.mark.parametrize("agent", ["/jolokia", "/hawtio/jolokia"])
def test_jolokia_reads_mbeans_by_get_and_by_post(browser, agent):
    assert (
        json.loads(browser.get(f"{agent}/read/java.lang:type=Memory/HeapMemoryUsage/used"))["value"]
        > 0
    )
    request = {"type": "search", "mbean": "java.lang:type=Runtime"}
    reply = json.loads(browser.send_json(f"{agent}/", json.dumps([request, {"type": "version"}])))
    assert reply[0]["value"] == ["java.lang:type=Runtime"]
    assert reply[1]["value"]["agent"].startswith("1.7")


def test_hawtio_rewrites_its_page_and_reads_its_settings_from_jndi(browser):
    assert "<base href='/hawtio/'>" in browser.get("/hawtio/")
    assert browser.headers["X-Frame-Options"] == "DENY"
    # The app's own routes are its 404 page.
    assert "<base href='/hawtio/'>" in browser.get("/hawtio/jmx/attributes", status=404)
    # Its default is to demand a login, which an env-entry turns off.
    assert json.loads(browser.get("/hawtio/user")) == "public"


def test_solr_indexes_and_searches(browser):
    books = [{"id": "1", "title": "green tea"}, {"id": "2", "title": "black café"}]
    browser.send_json("/solr/books/update?commit=true", json.dumps(books))
    found = json.loads(browser.post("/solr/books/select", {"q": "title:café", "wt": "json"}))
    assert found["response"]["docs"] == books[1:]
    assert "<title>Solr Admin</title>" in browser.get("/solr/")
