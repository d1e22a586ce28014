"""Apps of our own on real frameworks."""

import json
import re
import socket

import pytest

from support.host import PATIENCE

boots = pytest.mark.parametrize("boot", ["boot2", "boot3", "boot4"])


def field(page, name):
    return re.search(rf'name="{name}"[^>]* value="([^"]*)"', page)[1]


@boots
def test_spring_boot_answers_rest_calls(browser, boot):
    assert browser.get(f"/{boot}/version").startswith(f"{boot[-1]}.")
    assert browser.get(f"/{boot}/hello?name=Zo%C3%AB") == "hello Zoë"
    reply = browser.send_json(f"/{boot}/orders/7", '{"item": "tea", "count": 2}')
    assert json.loads(reply) == {"id": 7, "item": "tea", "total": 6}


@boots
def test_spring_boot_keeps_a_session_across_form_posts(browser, boot):
    assert browser.post(f"/{boot}/basket", {"item": "thé"}) == "thé"
    assert browser.post(f"/{boot}/basket", {"item": "pot"}) == "thé,pot"


@boots
def test_spring_boot_takes_an_upload(browser, boot):
    head = b'--cut\r\nContent-Disposition: form-data; name="file"; filename="a.bin"\r\n\r\n'
    body = head + bytes(300_000) + b"\r\n--cut--\r\n"
    headers = {"Content-Type": "multipart/form-data; boundary=cut"}
    assert browser.get(f"/{boot}/upload", body=body, headers=headers) == "a.bin 300000"


@boots
def test_spring_boot_answers_asynchronously(browser, boot):
    assert browser.get(f"/{boot}/later") == "later"
    assert re.findall(r"data: ?(\w+)", browser.get(f"/{boot}/events")) == ["one", "two"]


@boots
def test_spring_boot_renders_a_jsp_view_with_tags(browser, boot):
    assert browser.get(f"/{boot}/view").strip() == "[tea][&lt;pot&gt;]"


@boots
def test_spring_boot_renders_its_own_errors(browser, boot):
    for path, status in (("broken", 500), ("absent", 404)):
        assert json.loads(browser.get(f"/{boot}/{path}", status=status))["status"] == status


def test_spring_boot_validates_with_el_and_writes_through_its_pool(browser):
    assert (
        browser.post("/boot-jdbc/notes", {"text": "far too long"})
        == "shorten far too long to under 11"
    )
    assert browser.post("/boot-jdbc/notes", {"text": "second"}) == "added"
    assert json.loads(browser.get("/boot-jdbc/notes")) == ["first", "second"]


def test_spring_security_signs_in_by_form(browser):
    page = browser.get("/boot-jdbc/private")
    assert browser.url.endswith("/login")
    form = {"username": "ann", "password": "teapot", "_csrf": field(page, "_csrf")}
    assert "signed in as ann" in browser.post("/boot-jdbc/login", form)


def test_jersey_finds_its_resources_and_serves_json_forms_and_async(browser):
    reply = browser.send_json("/jersey/api/orders/3", '{"item": "tea"}', method="PUT")
    assert json.loads(reply) == {"id": 3, "item": "tea"}
    assert browser.post("/jersey/api/orders", {"item": "tea"}) == "null then tea"
    assert browser.post("/jersey/api/orders", {"item": "pot"}) == "tea then pot"
    assert browser.get("/jersey/api/orders/later") == "later"


def test_faces_validates_a_postback_and_keeps_a_cdi_bean_in_the_session(browser):
    def sign(name):
        page = browser.get("/faces/sign.xhtml")
        state = {"jakarta.faces.ViewState": field(page, "jakarta.faces.ViewState")}
        form = {"book": "book", "book:name": name, "book:sign": "Sign"}
        return browser.post("/faces/sign.xhtml", form | state)

    assert "Name, please" in sign("")
    assert "Thanks, Ann: visit 1" in sign("Ann")
    assert "Thanks, Zoë: visit 2" in sign("Zoë")
    assert browser.get("/faces/tags.jsp").strip() == "123 1.234,5 ZOË"


def test_faces_serves_its_script(browser):
    script = re.search(r'<script[^>]* src="([^"]*)"', browser.get("/faces/sign.xhtml"))[1]
    assert "faces.ajax" in browser.get(script.replace("&amp;", "&"))


def test_the_h2_console_queries_a_pooled_data_source(browser):
    session = re.search(r"jsessionid=\w+", browser.get("/h2/console/"))[0]
    login = {"driver": "javax.naming.InitialContext", "url": "java:comp/env/jdbc/notes"}
    assert "<frameset" in browser.post(f"login.do?{session}", login | {"user": "", "password": ""})
    result = browser.post(f"query.do?{session}", {"sql": "select database(), 6 * 7"})
    assert "<td>NOTES</td><td>42</td>" in result


def test_tyrus_serves_a_websocket(host):
    with socket.create_connection(("127.0.0.1", host.port), PATIENCE) as connection:
        connection.sendall(
            b"GET /tyrus/echo/lobby HTTP/1.1\r\nHost: localhost\r\nConnection: Upgrade\r\n"
            b"Upgrade: websocket\r\nSec-WebSocket-Version: 13\r\n"
            b"Sec-WebSocket-Key: MDEyMzQ1Njc4OWFiY2RlZg==\r\n\r\n"
        )
        with connection.makefile("rb") as replies:
            assert replies.readline().startswith(b"HTTP/1.1 101")
            while replies.readline().strip():
                pass
            for word in (b"one", b"two"):
                # A whole text frame, masked with zeros.
                connection.sendall(b"\x81\x83\0\0\0\0" + word)
                assert replies.read(12) == b"\x81\x0alobby: " + word
