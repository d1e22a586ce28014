"""The ports as operators meet them: TLS, proxies, gzip, the access log, limits and large bodies."""

import gzip
import json
import re
import signal
import socket
import ssl
import subprocess
from contextlib import closing
from http.client import HTTPConnection, HTTPSConnection

import pytest

from harness.archive import pack
from harness.client import FORM, LOOPBACK, stream
from support.host import PATIENCE, wait_until
from support.program import SANITIZED, hostel, scaled

PAGE = b"<p>some words</p>\n" * 20_000
PROXIED = {"X-Forwarded-For": "192.0.2.7", "X-Forwarded-Proto": "https", "Host": "shop.test"}
TLS = {"tls": {"certificate": "conf/chain.pem", "key": "conf/key.pem"}}


@pytest.fixture(scope="module")
def war(fixtures):
    return {"webapps/wire.war": pack(fixtures.app("http/wire") | {"page.html": PAGE})}


def make_certificate(folder, name):
    """Returns the files for a base, and the certificate in the form that a client is shown."""
    chain, key = folder / f"{name}.pem", folder / f"{name}.key"
    options = "-x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2"
    names = ["-subj", f"/CN={name}", "-addext", f"subjectAltName=IP:{LOOPBACK}"]
    subprocess.run(
        ["openssl", "req", *options.split(), *names, "-out", chain, "-keyout", key],
        check=True,
        capture_output=True,
    )
    files = {"conf/chain.pem": chain.read_text(), "conf/key.pem": key.read_text()}
    return files, ssl.PEM_cert_to_DER_cert(chain.read_text())


def secure(port, *certificates):
    context = ssl.create_default_context(cadata=b"".join(certificates))
    connection = HTTPSConnection(LOOPBACK, port, context=context, timeout=PATIENCE)
    connection.connect()
    return closing(connection)


def ask(connection, path, method="GET", body=None):
    connection.request(method, path, body)
    response = connection.getresponse()
    return response.status, response.read()


def test_both_ports_serve_tls(host, war, tmp_path):
    files, certificate = make_certificate(tmp_path, "first")
    settings = {"http": TLS, "admin": TLS, "limits": {"body_size": "1MB"}}
    host.write(war | files).configure(settings).start()
    with secure(host.admin_port, certificate) as admin:
        assert ask(admin, "/healthz")[0] == 200
    with secure(host.port, certificate) as client:
        origin = f"{LOOPBACK} | https://{LOOPBACK}:{host.port}/wire/do/origin | true"
        assert ask(client, "/wire/do/origin") == (200, origin.encode())
        assert ask(client, "/wire/page.html") == (200, PAGE)
        cipher, protocol, bits = client.sock.cipher()
        assert ask(client, "/wire/do/tls")[1].decode() == f"{cipher} | {protocol} | {bits} | 64"
        assert ask(client, "/wire/do/count", "POST", PAGE) == (200, str(len(PAGE)).encode())
        assert ask(client, "/wire/do/pour?300") == (200, bytes(3_000_000))
        assert ask(client, "/wire/do/count", "POST", iter([PAGE] * 10))[0] == 413
    with secure(host.port, certificate) as client, client.sock.makefile("rb") as replies:
        client.send(b"GET /wire/do/upgrade HTTP/1.1\r\nHost: a\r\nUpgrade: echo\r\n\r\n")
        assert b" 101 " in replies.readline()
        while replies.readline().strip():
            pass
        client.send(b"hello")
        assert replies.read(5) == b"hello"


def test_a_renewed_certificate_is_used_once_its_key_is_there_too(host, tmp_path):
    old_files, old = make_certificate(tmp_path, "old")
    new_files, new = make_certificate(tmp_path, "new")
    host.write(old_files).configure({"http": TLS}).start()

    def shown():
        with secure(host.port, old, new) as client:
            return client.sock.getpeercert(binary_form=True)

    with secure(host.port, old) as kept:
        host.write({"conf/chain.pem": new_files["conf/chain.pem"]})
        wait_until(lambda: shown() == old and "keeping the present certificate" in host.log())
        host.write(new_files)
        wait_until(lambda: shown() == new)
        assert ask(kept, "/")[0] == 404


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        (TLS, "are not a PEM certificate and its key"),
        ({"trusted_proxies": ["10.0.0.0/99"]}, "10.0.0.0/99"),
        ({"access_log": "conf"}, "cannot open the access log"),
    ],
)
def test_a_setting_that_cannot_work_is_named(host, settings, cause):
    host.write({"conf/chain.pem": "words", "conf/key.pem": "words"}).configure({"http": settings})
    result = hostel(*host.command()[1:])
    assert result.returncode == 1
    assert cause in result.stderr


def test_forwarded_headers_count_only_from_trusted_proxies(host, war):
    host.write(war).start()
    untrusted = f"{LOOPBACK} | http://shop.test/wire/do/origin | false"
    assert host.text("/wire/do/origin", headers=PROXIED) == untrusted
    assert "secure" not in host.request("/wire/do/session", headers=PROXIED).cookie("JSESSIONID")
    host.stop()

    host.configure({"http": {"trusted_proxies": ["127.0.0.0/8"]}}).start()
    trusted = "192.0.2.7 | https://shop.test/wire/do/origin | true"
    assert host.text("/wire/do/origin", headers=PROXIED) == trusted
    standard = {"Forwarded": "for=192.0.2.7;proto=https;host=shop.test"}
    assert host.text("/wire/do/origin", headers=standard) == trusted
    assert "secure" in host.request("/wire/do/session", headers=PROXIED).cookie("JSESSIONID")
    assert (
        not host.request("/wire/do/away", headers=PROXIED).headers["Location"].startswith("http:")
    )


def test_gzip_covers_files_and_servlets_and_keeps_caches_right(host, war):
    host.write(war).configure({"http": {"gzip": True}}).start()
    accept = {"Accept-Encoding": "gzip"}
    page = host.request("/wire/page.html", headers=accept)
    assert gzip.decompress(page.body) == PAGE
    assert page.header("Vary") == "Accept-Encoding"
    unchanged = accept | {"If-None-Match": page.header("ETag")}
    cached = host.request("/wire/page.html", headers=unchanged)
    assert (cached.status, cached.header("Vary")) == (304, "Accept-Encoding")
    assert [cached.header("Content-Length"), cached.header("Content-Type")] == [None, None]
    assert cached.header("ETag") == page.header("ETag")
    plain = host.request("/wire/page.html", headers={"If-None-Match": "*"})
    assert (plain.status, plain.header("Content-Length")) == (304, str(len(PAGE)))
    assert host.request("/wire/page.html", headers=accept | {"Range": "bytes=0-2"}).body == b"<p>"
    assert host.request("/wire/page.html").body == PAGE
    assert gzip.decompress(host.request("/wire/do/pour?300", headers=accept).body) == bytes(
        3_000_000
    )


def test_the_access_log_follows_a_rotation_and_cannot_be_forged(host, war):
    host.write(war).configure({"http": {"access_log": "logs/access.log"}}).start()
    log, rotated = host.base / "logs" / "access.log", host.base / "logs" / "access.log.1"
    host.request("/wire/page.html?a=%0A", headers={"User-Agent": 'x" 200 1 "\x85'})
    line = wait_until(log.read_text)
    assert re.sub(r"\[\d\d/\w{3}/\d{4}(:\d\d){3} \+0000\]", "[]", line) == (
        f'{LOOPBACK} - - [] "GET /wire/page.html?a=%0A HTTP/1.1" 200 {len(PAGE)} "-" '
        '"x\\x22 200 1 \\x22\\x85"\n'
    )
    log.rename(rotated)
    host.process.send_signal(signal.SIGHUP)
    wait_until(log.exists)
    host.request("/missing")
    host.stop()
    assert '"GET /missing HTTP/1.1" 404' in log.read_text()
    assert rotated.read_text() == line


def test_the_json_access_log_has_the_proxied_client_and_refusals(host, war):
    http = {"access_log": "access.log", "access_log_format": "json", "trusted_proxies": [LOOPBACK]}
    host.write(war).configure({"http": http}).start()
    host.request("/wire/do/origin", headers=PROXIED)
    host.request("/a%2Fb")
    host.stop()
    lines = list(map(json.loads, (host.base / "access.log").read_text().splitlines()))
    assert all(line["microseconds"] >= 0 for line in lines)
    assert sorted((line["status"], line["address"], line["scheme"]) for line in lines) == [
        (200, "192.0.2.7", "https"),
        (400, LOOPBACK, "http"),
    ]


@pytest.mark.parametrize("ending", ["redeploy", "shutdown"])
def test_connections_that_have_no_end_are_not_waited_for(host, war, ending):
    host.write(war).configure({"http": {"drain_timeout": "1h"}, "defaults": {"stop_timeout": "1h"}})
    host.start()
    with (
        stream(host.port, "/wire/do/events", timeout=PATIENCE) as events,
        stream(
            host.port, "/wire/do/upgrade", headers={"Upgrade": "echo"}, timeout=PATIENCE
        ) as tunnel,
    ):
        assert [events.status, tunnel.status] == [200, 101]
        if ending == "redeploy":
            assert host.api("/api/apps/wire/reload", "POST", b"")["state"] == "running"
        else:
            assert host.stop() == 0


def test_each_limit_has_its_status(host, war):
    limits = {"body_size": "100KB", "form_size": "10KB", "parameters": 3, "parts": 2}
    host.write(war).configure({"limits": limits}).start()

    def post(name, headers, body):
        return host.request(f"/wire/do/{name}", "POST", headers, body).status

    multipart = {"Content-Type": "multipart/form-data; boundary=cut"}
    part = b'--cut\r\nContent-Disposition: form-data; name="a"\r\n\r\nb\r\n'
    assert [post("count", {}, bytes(size)) for size in (90_000, 5_000_000)] == [200, 413]
    assert [post("parameters", FORM, b"a=" + b"b" * size) for size in (9000, 20_000)] == [200, 413]
    assert [post("parameters", FORM, body) for body in (b"a&b&c", b"a&b&c&d")] == [200, 400]
    assert [post("parts", multipart, part * n + b"--cut--") for n in (2, 3)] == [200, 413]
    assert [post("count", {"A": "b" * size}, b"") for size in (15_000, 17_000)] == [200, 431]
    assert host.request("/wire/do/origin?" + "a" * 17_000).status == 414


def test_bodies_past_two_gigabytes_take_constant_memory(host, war):
    host.write(war).configure({"jvm": {"options": ["-Xmx48m"]}}).start()

    def move(blocks):
        size = blocks * 10_000
        with closing(HTTPConnection(LOOPBACK, host.port, timeout=PATIENCE)) as client:
            body = (bytes(1_000_000) for _ in range(blocks // 100))
            client.request("PUT", "/wire/do/count", body, {"Content-Length": size})
            assert int(client.getresponse().read()) == size
        with stream(host.port, f"/wire/do/pour?{blocks}", timeout=PATIENCE) as response:
            assert sum(map(len, iter(lambda: response.read(1_000_000), b""))) == size
        return host.peak_resident_kib()

    before = move(5000)
    after = move(20_000 if SANITIZED else 220_000)
    assert SANITIZED or after - before < 150 * 1024


@pytest.mark.endurance
def test_clients_that_stall_or_vanish_leave_nothing_behind(host, war):
    host.write(war).configure({"http": {"idle_timeout": "2s"}}).start()
    host.request("/wire/do/count", "POST", body=PAGE)
    host.request("/wire/do/pour?100")
    before = host.descriptors()
    starts = [
        b"",
        b"GET /wire/do/origin HTTP/1.1\r\nHo",
        b"POST /wire/do/count HTTP/1.1\r\nHost: a\r\nContent-Length: 999999\r\n\r\nsome",
        b"GET /wire/do/pour?99999999 HTTP/1.1\r\nHost: a\r\n\r\n",
    ]
    clients = [socket.create_connection((LOOPBACK, host.port)) for _ in range(scaled(64, 800))]
    for number, client in enumerate(clients):
        client.sendall(starts[number % len(starts)])
        if number % 8 < len(starts):
            client.close()
    assert host.request("/wire/do/origin").status == 200
    wait_until(lambda: host.descriptors() <= before + 4, "the connections to be closed")
    for client in clients:
        client.close()


@pytest.mark.skipif(SANITIZED, reason="ASan has an allocator of its own")
def test_the_memory_of_closed_connections_is_given_back(host, war):
    host.write(war).start().text("/wire/do/origin")
    clients = [HTTPConnection(LOOPBACK, host.port, timeout=PATIENCE) for _ in range(800)]
    for client in clients:
        assert ask(client, "/missing")[0] == 404
    crowded = host.resident_kib()
    for number, client in enumerate(clients, start=1):
        if number % 50:  # those that stay keep the heap from shrinking at its end
            client.close()
    wait_until(lambda: host.resident_kib() < crowded - 8 * 1024, "the memory to be given back")
    for client in clients:
        client.close()
