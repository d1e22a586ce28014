"""Starting and stopping the host: its complaints, its token, its signals and the samples."""

import os
import shutil
import signal
import socket
import stat
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from harness.archive import pack
from harness.client import send
from harness.fixtures import system_jar
from support.host import wait_until
from support.program import ROOT, hostel
from support.tenant import label_of, tenant


def complaint(host, *arguments, **environment):
    """The one line with which a start fails."""
    result = hostel(*host.command()[1:], *arguments, env=os.environ | environment)
    assert result.returncode == 1, result.stderr
    [line] = result.stderr.splitlines()
    return line


def test_the_samples_each_show_their_own_library(host, jdk_home):
    shutil.copytree(ROOT / "build/samples/base", host.base, dirs_exist_ok=True)
    host.configure({"jvm": {"home": str(jdk_home)}}).start()
    for app, version, owner in [
        ("shop", 1.0, "own"),
        ("blog", 2.0, "own"),
        ("wiki", 1.5, "shared"),
    ]:
        assert f'href="{app}/"' in host.text("/")
        assert f"http://127.0.0.1:{host.port}/{app}/" in host.log()
        page = host.text(f"/{app}/")
        loader = "common" if owner == "shared" else app
        assert f"greeter {version}" in page and f"WebAppClassLoader {loader} (" in page
        assert f"/lib/greeter-{version}.jar" in page


def test_two_real_releases_of_one_library_run_side_by_side(host, fixtures):
    for name, jar in [("three", "junit.jar"), ("four", "junit4.jar")]:
        app = fixtures.app("deploy/library-user", libs={jar: system_jar(jar)})
        host.write({f"webapps/{name}.war": pack(app)})
    host.start()
    missing = "ClassNotFoundException"
    assert host.text("/three/junit") == f"3 | 1 | TestRunner | {missing} | ExceptionTestCase"
    assert host.text("/four/junit") == f"4 | 1 | TestRunner | Test | {missing}"


@pytest.mark.parametrize("port", ["port", "admin_port"])
def test_a_port_in_use_is_one_clear_line(host, port):
    with socket.create_server(("127.0.0.1", getattr(host, port))):
        line = complaint(host)
    assert str(getattr(host, port)) in line and "in use" in line


def test_a_missing_jdk_is_one_clear_line(host):
    assert "/no/such/jdk" in complaint(host.configure({"jvm": {"home": "/no/such/jdk"}}))


def test_a_mistake_in_the_settings_gives_its_place(host):
    line = complaint(host.configure("http:\n  prot: 80\n"))
    assert "conf/hostel.yaml:2" in line and "http.port" in line


def test_two_hosts_cannot_share_a_base(host):
    host.start()
    line = complaint(host, "--port", "0", "--admin-port", "0")
    assert f"another hostel (process {host.process.pid})" in line


def test_a_work_folder_of_a_later_format_is_left_alone(host):
    host.write({"work/format": "2\n", "work/tmp/precious": "data"})
    assert "format 2" in complaint(host)
    assert (host.base / "work/tmp/precious").exists()


def test_the_admin_port_leaves_loopback_in_the_clear_only_when_told_to(host):
    assert "allow_plain_remote" in complaint(host, HOSTEL_ADMIN_ADDRESS="0.0.0.0")


@pytest.mark.parametrize("arguments", [[], ["serf"], ["serve", "--prot"], ["serve", "--port", "x"]])
def test_wrong_usage_exits_with_2(arguments, tmp_path):
    result = hostel(*arguments, cwd=tmp_path)
    assert (result.returncode, result.stdout) == (2, "")
    assert "--help" in result.stderr


def test_a_token_is_made_once_kept_private_and_printed_in_the_link(host):
    host.environment = {}
    host.start()
    file = host.base / "work/admin-token"
    host.token = file.read_text().strip()
    assert stat.S_IMODE(file.stat().st_mode) == 0o600 and len(host.token) >= 32
    assert f"http://127.0.0.1:{host.admin_port}/#token={host.token}" in host.log()
    assert host.stop() == 0
    assert host.start().api("/api/apps") == {"apps": []}


def test_apps_and_the_log_never_see_a_token_from_the_environment(host, fixtures):
    host.environment["GREETING"] = "hello"
    host.write({"webapps/shop.war": tenant(fixtures, "red")}).start()
    assert host.text("/shop/do/environment?name=GREETING") == "hello"
    assert host.text("/shop/do/environment?name=HOSTEL_ADMIN_TOKEN") == "null"
    assert host.token.encode() not in Path(f"/proc/{host.process.pid}/environ").read_bytes()
    assert host.token not in host.log()


def test_sigterm_turns_readiness_off_and_lets_requests_end(host, fixtures, tmp_path):
    host.write({"webapps/shop.war": tenant(fixtures, "red")}).start()
    assert send(host.admin_port, "/readyz").status == 200
    with ThreadPoolExecutor() as pool:
        slow = pool.submit(host.text, f"/shop/do/wait?for={tmp_path}/go")
        wait_until(lambda: host.app("shop")["counters"]["active"] == 1)
        host.process.send_signal(signal.SIGTERM)
        wait_until(lambda: send(host.admin_port, "/readyz").status == 503)
        assert send(host.admin_port, "/healthz").status == 200
        (tmp_path / "go").touch()
        assert slow.result() == "red"
    assert host.process.wait() == 0
    assert "red down" in host.log()


def test_requests_are_served_through_the_drain_delay(host, fixtures):
    host.configure({"http": {"drain_delay": "1h"}})
    host.write({"webapps/shop.war": tenant(fixtures, "red")}).start()
    host.process.send_signal(signal.SIGTERM)
    wait_until(lambda: send(host.admin_port, "/readyz").status == 503)
    assert label_of(host, "/shop") == "red"
    assert host.stop() == -signal.SIGTERM  # the second signal does not wait


def test_systemd_hears_of_readiness_and_of_the_stop(host, tmp_path):
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as manager:
        manager.bind(f"\0hostel-test-{os.getpid()}")
        manager.settimeout(90)
        host.environment = {"NOTIFY_SOCKET": f"@hostel-test-{os.getpid()}", "JOURNAL_STREAM": "1:1"}
        host.start()
        assert manager.recv(100) == b"READY=1"
        assert "token=" not in host.log()
        assert host.stop() == 0
        assert manager.recv(100) == b"STOPPING=1"
