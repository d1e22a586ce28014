"""The admin page, in a real browser."""

import pytest
from selenium.webdriver.common.keys import Keys

from support.browser import Browser
from support.shop import MARKUP_JAR, shop, start_with_common_pricing
from support.tenant import tenant

MARKUP_APP = "<i onclick=x>&amp;"


@pytest.fixture(scope="module")
def host(shared_host, fixtures):
    return start_with_common_pricing(shared_host, fixtures, {MARKUP_APP: 1})


@pytest.fixture(scope="module")
def browser():
    with Browser() as browser:
        yield browser


@pytest.fixture
def page(browser, host):
    """Opened by the printed link. A test fails if it leaves anything in the console."""
    browser.get("about:blank")
    browser.get(f"http://127.0.0.1:{host.admin_port}/#token={host.token}")
    browser.find("h1", "Apps")
    yield browser
    assert browser.complaints() == []


def choose_file(page, path, archive):
    path.write_bytes(archive)
    page.find("input[type=file]").send_keys(str(path))


def test_deploy_explain_a_conflict_and_undeploy(page, host, fixtures, tmp_path):
    assert host.token not in page.current_url and page.get_cookies() == []
    choose_file(page, tmp_path / "shop.war", shop(fixtures, 2))
    page.find(".notice.good", "shop is serving")
    page.press("a.name", "shop")
    page.press(".tabs a", "Loaders")
    page.find(".node.webapp", "pricing 2.0")

    page.find("#name").send_keys("prices")
    page.find("[role=option]", "pricing.Prices")
    page.find("#name").send_keys(Keys.ARROW_DOWN, Keys.ENTER)
    page.find(".look-up", "Comes from pricing-2.0.jar")
    page.find(".node.webapp.winner .won", "2.0")
    page.find(".node.common .shadowed", "1.5")

    page.press("a", "Members and code")
    page.find(".stages .now", "not loaded")
    page.press("summary", "gross")
    page.find("table.code", "bipush")
    page.refresh()  # every view has a URL
    page.find("table.code", "bipush")

    page.press(".tabs a", "Link check")
    finding = page.find(".findings li", "NoSuchMethodError").text
    assert "shop.Shop" in finding and "pricing-1.5.jar" in finding
    page.find("input[type=search]").send_keys("no such word")
    page.find(".empty", "No finding matches")

    page.press("button", "Undeploy")
    page.press("dialog[open] button", "Cancel")
    assert host.app("shop")
    page.find("main button:not([aria-busy])", "Undeploy")
    page.press("button", "Undeploy")
    page.press("dialog[open] button", "Undeploy")
    page.find("h1", "Apps")
    assert host.app("shop") is None


def test_markup_in_names_stays_text(page, host):
    host.text("/%3Ci%20onclick=x%3E&amp%3B/do/thread")
    jar = MARKUP_JAR.removesuffix("-3.0.jar")
    page.press("a.name", MARKUP_APP)
    views = [
        (".tabs a", "Overview", "<script>alert(1)</script>"),
        (".tabs a", "Loaders", jar),
        (".tabs a", "Threads", "<b>stock</b> check"),
        ("#sections a", "Libraries", jar),
        ("#sections a", "Loaders", MARKUP_APP),
        ("#sections a", "Threads", MARKUP_APP),
    ]
    for links, title, text in views:
        page.press(links, title)
        page.find("main", text)
        assert page.all("main img, main i, main script") == []


def test_a_failure_gives_its_cause_before_its_stack_trace(page, fixtures, tmp_path):
    choose_file(page, tmp_path / "broken.war", tenant(fixtures, "red", "fails"))
    assert "at tenant.Life" not in page.find(".notice.bad", "the database is down").text
    page.press("summary", "Stack trace")
    page.find(".notice.bad pre", "at tenant.Life")
    assert all("422" in complaint for complaint in page.complaints())  # the browser's own line


def test_stop_start_roll_back_and_a_leak(page, host, fixtures):
    for _ in range(2):
        host.deploy("leaky", shop(fixtures, 1))
    host.text("/leaky/do/leak")
    page.press("a.name", "leaky")
    for action, then in [("Stop", "stopped"), ("Start", "v2"), ("Roll back", "v1")]:
        page.press("button", action)
        page.find("h1 ~ .chip", then)
    page.press("#sections a", "Leaks")
    host.api("/api/leaks/collect", "POST")
    page.refresh()
    page.press("section button", "Find what holds it")
    page.find(".chain", "shop.Shop")


def test_a_bare_visit_asks_for_the_token(page, host):
    page.execute_script("sessionStorage.clear()")
    page.refresh()
    page.find("#token").send_keys("wrong", Keys.ENTER)
    page.find(".notice", "That token is wrong")
    assert all("401" in complaint for complaint in page.complaints())
    page.find("#token").send_keys(host.token, Keys.ENTER)
    page.find("a.name", MARKUP_APP)
