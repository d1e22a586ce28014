"""Two hosts that share their sessions through a real Redis, behind a real nginx."""

import signal
import socket
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress

import pytest

from harness.client import LOOPBACK
from harness.server import free_ports
from support.club import Visitor, club, users
from support.host import PATIENCE, Host, wait_until

NGINX = """
daemon off;
master_process off;
pid nginx.pid;
events {}
http {
  access_log off;
  client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .; uwsgi_temp_path .; scgi_temp_path .;
  upstream hosts { server 127.0.0.1:%d max_fails=0; server 127.0.0.1:%d max_fails=0; }
  server {
    listen 127.0.0.1:%d;
    location / {
      proxy_pass http://hosts;
      proxy_http_version 1.1;
      proxy_set_header Host $http_host;
    }
  }
}
"""


class Daemon:
    def __init__(self, port, folder, command):
        self.port, self._folder, self._command = port, folder, command

    def __enter__(self):
        self.process = subprocess.Popen(self._command, cwd=self._folder)
        wait_until(self._listens, f"{self._command[0]} to listen")
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()

    def _listens(self):
        assert self.process.poll() is None, f"{self._command[0]} has ended"
        with suppress(OSError), socket.create_connection((LOOPBACK, self.port), PATIENCE):
            return True
        return False


@pytest.fixture
def redis(tmp_path):
    (port,) = free_ports(1)
    options = ["--bind", LOOPBACK, "--port", str(port), "--requirepass", "p@ss", "--save", ""]
    options += ["--appendfsync", "no"]
    with Daemon(port, tmp_path, ["redis-server", *options, "--appendonly", "yes"]) as server:
        yield server


@pytest.fixture
def hosts(tmp_path, redis, fixtures):
    settings = {
        "users": users(),
        "sessions": {"store": f"redis://:p%40ss@{LOOPBACK}:{redis.port}/3"},
    }
    apps = {
        "webapps/club.war": club(fixtures, extra="<distributable/>"),
        "webapps/local.war": club(fixtures),
    }
    with ExitStack() as stack:
        yield [
            stack.enter_context(Host(tmp_path / name)).configure(settings).write(apps).start()
            for name in "ab"
        ]


@pytest.fixture
def proxy(tmp_path, hosts):
    (port,) = free_ports(1)
    (tmp_path / "nginx.conf").write_text(NGINX % (hosts[0].port, hosts[1].port, port))
    command = ["/usr/sbin/nginx", "-p", tmp_path, "-c", "nginx.conf", "-e", "stderr"]
    with Daemon(port, tmp_path, command) as server:
        yield server


def at(host, visitor):
    visitor.port = host.port
    return visitor


def test_both_hosts_see_every_change(hosts):
    a, b = hosts
    ann = Visitor(a.port)
    assert [at(host, ann).text("/desk/count") for host in (a, b, b, a, b)] == list("12345")
    assert at(a, ann).text("/desk/root") == "IllegalArgumentException"
    assert at(a, ann).text("/inside/echo?q=1") == "login form"
    before = ann.session
    assert at(b, ann).submit().header("Location") == "/club/inside/echo?q=1"
    assert at(a, ann).text("/inside/who") == "ann | FORM | true"
    assert Visitor(a.port, session=before).text("/desk/peek") == "none"
    assert at(a, ann).text("/desk/end") == "ok"
    assert at(b, ann).text("/desk/peek") == "none"

    brief = Visitor(a.port)
    brief.text("/desk/count")
    at(b, brief).text("/desk/hurry")
    wait_until(lambda: f"ended {brief.session} at 1" in b.log())
    assert at(a, brief).text("/desk/peek") == "none"
    assert f"ended {brief.session}" not in a.log()


def test_a_session_is_saved_before_the_reply_is_complete(hosts):
    a, b = hosts
    ann = Visitor(a.port)
    assert ann.text("/desk/linger") == "done"
    a.kill()
    assert at(b, ann).text("/desk/peek") == "1000"


@pytest.mark.parametrize("outage", ["ended", "frozen"])
def test_only_sessions_fail_while_the_store_is_down(hosts, redis, outage):
    host = hosts[0]
    ann = Visitor(host.port)
    ann.submit()
    assert ann.text("/desk/count") == "1"
    if outage == "ended":
        redis.process.terminate()
        redis.process.wait()
    else:
        redis.process.send_signal(signal.SIGSTOP)
    for visitor in (ann, Visitor(host.port)):
        assert visitor.request("/desk/count").status == 503
        assert visitor.request("/inside/who").status == 503
        assert visitor.text("/desk/version") == "1"
        assert visitor.text("/login.html") == "login form"
    for path in ("/desk/count", "/inside/who"):
        assert "session store is down" in ann.request(path).text
    assert Visitor(host.port, "local").text("/desk/count") == "1"
    assert "is down" in host.log()
    assert "p@ss" not in host.log()

    if outage == "ended":
        redis.__enter__()
    else:
        redis.process.send_signal(signal.SIGCONT)
    wait_until(lambda: ann.request("/inside/who").status == 200, "the host to recover")
    assert ann.text("/inside/count") == "2"


def test_a_login_survives_the_death_of_either_host(hosts, proxy):
    ann = Visitor(proxy.port)
    ann.submit()
    count = 0
    for host in hosts:
        host.kill()
        for _ in range(4):
            count += 1
            assert ann.text("/inside/count") == str(count)
        host.start()


def test_a_rolling_restart_under_load_fails_no_request(hosts, proxy):
    done = threading.Event()

    def browse(visitor):
        while not done.wait(0.002):
            assert visitor.text("/inside/who") == "ann | FORM | true"
            visitor.counts.append(int(visitor.text("/inside/count")))

    def await_progress():
        marks = [len(visitor.counts) + 5 for visitor in visitors]
        for visitor, task, mark in zip(visitors, tasks, marks, strict=True):
            wait_until(lambda v=visitor, t=task, m=mark: t.done() or len(v.counts) > m)

    visitors = [Visitor(proxy.port) for _ in range(4)]
    for visitor in visitors:
        visitor.submit()
        visitor.counts = []
    with ThreadPoolExecutor(len(visitors)) as pool:
        tasks = [pool.submit(browse, visitor) for visitor in visitors]
        try:
            for host in hosts:
                await_progress()
                assert host.stop() == 0
                host.start()
            await_progress()
        finally:
            done.set()
    for visitor, task in zip(visitors, tasks, strict=True):
        task.result()
        assert visitor.counts == list(range(1, len(visitor.counts) + 1))
