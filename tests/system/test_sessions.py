"""Sessions in memory: their cookie, their end, and their way across a redeploy."""

import random
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import quote

import pytest

from support.club import Visitor, club, users
from support.host import wait_until

OWN_COOKIE = """<session-config><cookie-config><name>SID</name><path>/</path><max-age>60</max-age>
  <http-only>false</http-only><attribute><attribute-name>SameSite</attribute-name>
  <attribute-value>Strict</attribute-value></attribute></cookie-config>
  <tracking-mode>COOKIE</tracking-mode></session-config>"""


@pytest.fixture(scope="module")
def site(shared_host, fixtures):
    apps = {"small": {"max_sessions": 2}, "overlap": {"redeploy": "overlap"}}
    shared_host.configure({"users": users(), "apps": apps})
    shared_host.write({f"webapps/{name}.war": club(fixtures) for name in ("club", "small")})
    return shared_host.write({"webapps/own.war": club(fixtures, extra=OWN_COOKIE)}).start()


def test_the_cookie_is_safe_by_default_and_follows_the_descriptor(site):
    cookie = site.request("/club/desk/count").cookie("JSESSIONID")
    assert len(cookie.pop("value")) == 32
    assert cookie == {"path": "/club", "httponly": "", "samesite": "Lax"}
    own = site.request("/own/desk/count").cookie("SID")
    assert (own["path"], own["max-age"], own["samesite"]) == ("/", "60", "Strict")
    assert "httponly" not in own
    assert site.text(f"/own/desk/peek;SID={own['value']}") == "none"


def test_the_live_one_of_several_cookies_counts(site):
    ann = Visitor(site.port)
    ann.text("/desk/count")
    both = {"Cookie": f"JSESSIONID={'0' * 32}; JSESSIONID={ann.session}"}
    assert site.text("/club/desk/peek", headers=both) == "1"


def test_only_links_into_the_app_carry_the_id(site):
    def link(url):
        visitor = Visitor(site.port)
        return visitor.text(f"/desk/link?to={quote(url)}").replace(visitor.session, "ID")

    here = f"http://127.0.0.1:{site.port}"
    assert link("page?a=1#b") == "page;jsessionid=ID?a=1#b"
    assert link(f"{here}/club/x") == f"{here}/club/x;jsessionid=ID"
    elsewhere = ["//example.invalid/club/", "/clubs", "../../own/", "http://127.0.0.1:1/club/"]
    for url in [*elsewhere, "#top", "mailto:ann", "/club/..\\..\\x"]:
        assert link(url) == url


def test_an_idle_session_ends_with_no_request_to_prompt_it(site):
    ann = Visitor(site.port)
    ann.text("/desk/count")
    ann.text("/desk/hurry")
    wait_until(lambda: f"ended {ann.session} at 1" in site.log())


def test_the_cap_refuses_new_sessions_and_keeps_the_old(site):
    ann, bob, late = (Visitor(site.port, "small") for _ in range(3))
    assert [ann.text("/desk/count"), bob.text("/desk/count")] == ["1", "1"]
    assert late.request("/desk/count").status == 503
    assert late.request("/inside/who").status == 503
    assert late.text("/desk/version") == "1"
    assert ann.text("/desk/count") == "2"
    bob.text("/desk/end")
    assert late.text("/desk/count") == "1"


@pytest.mark.parametrize("name", ["pause", "overlap"])
def test_sessions_and_logins_carry_over_a_redeploy(site, fixtures, name):
    site.deploy(name, club(fixtures))
    ann, absent = Visitor(site.port, name), Visitor(site.port, name)
    ann.submit()
    assert [ann.text("/desk/count"), absent.text("/desk/count")] == ["1", "1"]
    assert ann.text("/desk/root") == "ok"
    site.deploy(name, club(fixtures, version="2"))
    assert ann.text("/desk/version") == "2"
    assert ann.text("/desk/count") == "2"
    assert ann.text("/desk/moved") == "true"
    assert ann.text("/desk/names") == "[tally]"
    assert ann.text("/inside/who") == "ann | FORM | true"
    assert "the session attribute rooted is not carried over" in site.log()
    wait_until(lambda: f"unbound rooted of {ann.session}" in site.log())

    site.deploy(name, club(fixtures))
    assert ann.text("/desk/count") == "3"
    assert f"ended {ann.session}" not in site.log()
    site.undeploy(name)
    wait_until(lambda: f"ended {ann.session} at 3" in site.log())
    wait_until(lambda: f"ended {absent.session} at 1" in site.log())


@pytest.mark.parametrize("name", ["pause", "overlap"])
def test_no_count_is_lost_while_versions_change(site, fixtures, name):
    wars = [club(fixtures, version=version) for version in "12"]
    site.deploy(name, wars[0])
    ann = Visitor(site.port, name)
    with ThreadPoolExecutor(1) as pool:
        deploys = pool.submit(lambda: [site.deploy(name, wars[i % 2]) for i in range(1, 7)])
        count = 0
        while not deploys.done():
            count += 1
            assert ann.text("/desk/count") == str(count)
        deploys.result()


def test_a_session_that_the_new_version_cannot_read_starts_afresh(site, fixtures):
    site.deploy("changed", club(fixtures))
    ann = Visitor(site.port, "changed")
    ann.text("/desk/count")
    before = ann.session
    site.deploy("changed", club(fixtures, version="incompatible"))
    assert ann.text("/desk/count") == "1"
    assert ann.session != before
    assert "InvalidClassException" in site.log()


def test_an_accessor_reaches_the_session_from_another_thread(site):
    ann = Visitor(site.port)
    assert [ann.text(f"/desk/{step}") for step in ("count", "access", "count")] == list("123")


def test_requests_may_race_to_use_rename_and_end_one_session(site):
    ann = Visitor(site.port)

    def act(seed):
        steps = random.Random(seed).choices(["root", "end", "rename", "hurry"], k=150)
        return {ann.request(f"/desk/{step}").status for step in steps}

    with ThreadPoolExecutor(6) as pool:
        assert set().union(*pool.map(act, range(6))) == {200}
    assert Visitor(site.port).text("/desk/count") == "1"


def test_a_request_does_not_wait_for_the_listeners_of_a_session_that_is_ending(site):
    assert Visitor(site.port).text("/desk/ending") == "ended"


def test_what_cannot_be_carried_is_unbound_when_both_versions_have_used_the_session(site, fixtures):
    site.deploy("overlap", club(fixtures))
    ann = Visitor(site.port, "overlap")
    ann.text("/desk/root")
    with ThreadPoolExecutor(2) as pool:
        held = pool.submit(site.text, "/overlap/desk/hold")
        wait_until(lambda: "holding" in site.log())
        deployed = pool.submit(site.deploy, "overlap", club(fixtures, version="2"))
        wait_until(lambda: site.text("/overlap/desk/version") == "2")
        assert ann.text("/desk/names") == "[tally]"
        site.text("/overlap/desk/release")
        held.result(), deployed.result()
    wait_until(lambda: f"unbound rooted of {ann.session}" in site.log())
