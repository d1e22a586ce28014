"""Logins and constraints, as a visitor meets them."""

import re
from base64 import b64encode
from html import unescape

import pytest

from harness.archive import pack
from harness.client import FORM
from support.club import PASSWORD, Visitor, club, users
from support.host import wait_until

LISTINGS = """<servlet><servlet-name>default</servlet-name>
  <servlet-class>org.apache.catalina.servlets.DefaultServlet</servlet-class>
  <init-param><param-name>listings</param-name><param-value>true</param-value></init-param>
  <init-param><param-name>readonly</param-name><param-value>false</param-value></init-param>
</servlet>"""


@pytest.fixture(scope="module")
def site(shared_host, fixtures):
    apps = {
        "club": club(fixtures),
        "old": club(fixtures, javax=True),
        "basic": club(fixtures, login="BASIC"),
        "digest": club(fixtures, login="DIGEST"),
        "strict": club(fixtures, login="BASIC", extra="<deny-uncovered-http-methods/>" + LISTINGS),
    }
    shared_host.write({f"webapps/{name}.war": war for name, war in apps.items()})
    settings = {"users": users(), "http": {"trusted_proxies": ["127.0.0.1"]}}
    return shared_host.configure(settings).start()


def basic(name="ann", password=PASSWORD, encoding="utf-8"):
    return {"Authorization": "basic " + b64encode(f"{name}:{password}".encode(encoding)).decode()}


def test_basic_asks_until_the_password_is_right(site):
    wrong = [basic(password="no"), basic(name="eve"), {"Authorization": "Basic !"}]
    for headers in [{}, {"Authorization": "Basic"}, {"Authorization": "Bearer x"}, *wrong]:
        reply = site.request("/basic/inside/who", headers=headers)
        assert reply.status == 401
        assert reply.header("WWW-Authenticate") == r'Basic realm="The \"Club\"", charset=UTF-8'
    for encoding in ("utf-8", "latin-1"):
        reply = site.request("/basic/inside/who", headers=basic(encoding=encoding))
        assert (reply.text, reply.header("Set-Cookie")) == ("ann | BASIC | true", None)
    assert site.request("/basic/inside/who", headers=basic("bob")).status == 403
    assert "a login as an unknown user from 127.0.0.1 failed" in site.log()


def test_static_files_and_welcome_files_are_guarded(site):
    for path in ("/members/", "/members/index.html", "/x/../members//index.html;a"):
        assert site.request("/basic" + path).status == 401
        reply = site.request("/basic" + path, headers=basic())
        assert (reply.text, reply.header("Cache-Control")) == ("minutes\n", "private")


def test_servlet_security_is_inherited_and_goes_by_method(site):
    statuses = [site.request("/basic/heir/x", method).status for method in ("GET", "HEAD", "PUT")]
    assert statuses == [401, 200, 403]
    assert site.request("/basic/heir/x", headers=basic()).status == 200
    assert site.request("/basic/heir/x", "PUT", basic()).status == 403


def test_what_cannot_be_enforced_denies(site):
    assert site.request("/digest/inside/who", headers=basic()).status == 403
    assert "<auth-method> is DIGEST" in site.log()
    assert site.request("/basic/secret/who").status == 403
    reply = site.request("/basic/secret/count", headers={"X-Forwarded-Proto": "https"})
    assert reply.status == 200
    assert "secure" in reply.cookie("JSESSIONID")


@pytest.mark.parametrize("app", ["club", "old"])
def test_a_form_login_changes_the_id_and_resumes_the_request(site, app):
    ann = Visitor(site.port, app)
    post = {"method": "POST", "headers": FORM, "body": b"note=kept"}
    assert ann.text("/inside/echo?q=1", **post) == "login form"
    assert ann.text("/members/icon.png", headers={"Sec-Fetch-Mode": "no-cors"}) == "login form"
    before = ann.session
    assert ann.submit(password="no").text == "wrong password\n"
    done = ann.submit()
    assert (done.status, done.header("Location")) == (303, f"/{app}/inside/echo?q=1")
    assert ann.session != before
    assert f"renamed {before}" in site.log()
    assert ann.text("/inside/echo?q=1") == "POST | 1 | kept"
    assert ann.text("/inside/echo?q=1") == "GET | 1 | null"
    assert ann.text("/desk/who") == "ann | FORM | true"
    assert Visitor(site.port, app, before).text("/inside/who") == "login form"
    assert ann.text("/desk/logout") == "ok | null | null | false"
    assert ann.text("/inside/who") == "login form"


def test_a_form_login_with_nothing_to_resume_lands_on_the_root(site):
    bob = Visitor(site.port)
    assert bob.submit("bob").header("Location").partition(";")[0] == "/club/"
    assert bob.request("/inside/who").status == 403


def test_a_login_belongs_to_one_app(site):
    ann = Visitor(site.port)
    ann.submit()
    assert Visitor(site.port, "old", ann.session).text("/inside/who") == "login form"


def test_an_app_can_log_a_user_in(site):
    ann = Visitor(site.port)
    assert ann.text("/desk/login?password=no") == "ServletException | null | null | false"
    right = "/desk/login?password=s%C3%A9same:+ouvre"
    assert ann.text(right) == "ok | ann | FORM | true"
    assert ann.text("/inside/who") == "ann | FORM | true"
    assert ann.text(right) == "ServletException | ann | FORM | true"


def test_servlet_security_holds_for_a_servlet_that_the_context_created(site):
    assert site.request("/basic/made/x").status == 401
    assert site.request("/basic/own/x").status == 200


def test_methods_that_servlet_security_leaves_out_are_uncovered(site):
    assert site.request("/basic/partly/x", "POST").status == 200
    assert site.request("/strict/partly/x", "POST", basic()).status == 403
    assert site.request("/strict/partly/x", headers=basic()).status == 200


def test_an_option_of_the_default_servlet_that_has_no_effect_is_named(site):
    assert "the init parameter readonly=false of the servlet 'default'" in site.log()
    assert site.request("/strict/new.txt", "PUT", body=b"x").status == 405


@pytest.mark.parametrize("filtered", [False, True])
def test_folders_are_listed_only_on_demand_and_names_stay_text(site, fixtures, filtered):
    entries = fixtures.app("sessions/club", fill={"VERSION": "1"})
    listener = "<listener><listener-class>club.Desk$Watch</listener-class></listener>" * filtered
    entries |= {"WEB-INF/web.xml": f"<web-app>{LISTINGS}{listener}</web-app>".encode()}
    site.deploy("listed", pack(entries | {'d/<b a="x">;é.txt': b"odd"}))
    assert 'href="./d/"' in site.text("/listed/") and "WEB-INF" not in site.text("/listed/")
    link, name = re.findall(r'<a href="\./(.*)">(.*)</a>', site.text("/listed/d/"))[0]
    assert name == "&lt;b a=&quot;x&quot;&gt;;é.txt"
    assert site.text(f"/listed/d/{unescape(link)}") == "odd"
    assert [site.request(path).status for path in ("/listed/WEB-INF/", "/basic/")] == [404, 404]


def test_a_proxy_s_plain_request_for_a_confidential_page_is_sent_to_tls(site):
    plain = {"X-Forwarded-Proto": "http", "X-Forwarded-Host": "club.example"}
    reply = site.request("/basic/secret/a%20b?c=d", headers=plain)
    assert reply.status == 302
    assert reply.header("Location") == "https://club.example/basic/secret/a%20b?c=d"
    assert site.request("/basic/secret/who", "POST", plain).status == 403
    for unsure in ({"X-Forwarded-Host": "club.example"}, plain | {"X-Forwarded-Port": "8000"}):
        assert site.request("/basic/secret/who", headers=unsure).status == 403


def test_requests_that_wait_for_a_login_have_a_budget(site, fixtures):
    def landing(**request):
        ann = Visitor(site.port, "crowd")
        ann.text("/inside/echo", **request)
        return ann.submit().header("Location")

    post = {"method": "POST", "headers": FORM, "body": b"note=" + b"x" * 16000}
    site.deploy("crowd", club(fixtures))
    for _ in range(2100):
        site.text("/crowd/inside/echo", **post)
    assert [landing(**post), landing()] == ["/crowd/", "/crowd/inside/echo"]
    site.undeploy("crowd")
    site.deploy("crowd", club(fixtures))
    wait_until(lambda: landing(**post) == "/crowd/inside/echo")
