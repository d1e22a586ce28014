"""A `hostel serve` of the test's own, on loopback."""

import json
import os
import secrets
import signal
import subprocess
import time
from pathlib import Path
from urllib.parse import quote

from harness.client import send
from harness.server import free_ports
from support.program import HOSTEL

PATIENCE = 90  # seconds; a test fails by waiting this long, and never asserts a time


def wait_until(condition, what="the condition", pause=0.02):
    """Polls until `condition()` is true, and returns its value."""
    deadline = time.monotonic() + PATIENCE
    while not (value := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(pause)
    return value


def write_tree(folder, entries):
    for name, data in entries.items():
        path = Path(folder) / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data if isinstance(data, bytes) else data.encode())


class Host:
    """Fill its base with `write` and `configure`, then `start` it. It can be started again."""

    def __init__(self, folder):
        self.base = Path(folder) / "base"
        self.webapps = self.base / "webapps"
        self.webapps.mkdir(parents=True)
        self.port, self.admin_port = free_ports(2)
        self.token = secrets.token_hex(16)
        self.environment = {"HOSTEL_ADMIN_TOKEN": self.token}
        self.program = HOSTEL
        self.process = None
        self._log = Path(folder) / "host.log"
        self._log.touch()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        """Stops a host that still runs, and fails if it crashed at any time."""
        status = self.stop() if self.process else 0
        log = self.log()
        print(log[-20000:])  # pytest shows it after a failure
        for sign in ("AddressSanitizer", "runtime error:", "A fatal error", "-CRITICAL"):
            assert sign not in log, f"the host's log has {sign!r}"
        assert status == 0, f"the host ended with status {status}"

    def write(self, entries):
        """Writes files, named from the base: {"webapps/shop.war": b"..."}."""
        write_tree(self.base, entries)
        return self

    def configure(self, settings):
        """Writes conf/hostel.yaml from text or a dict."""
        text = settings if isinstance(settings, str) else json.dumps(settings)
        return self.write({"conf/hostel.yaml": text})

    def command(self):
        ports = ["--port", str(self.port), "--admin-port", str(self.admin_port)]
        return [str(self.program), "serve", "--base", str(self.base), *ports]

    def start(self, wait=True, **popen_options):
        """With `wait`, returns once every app in webapps/ has started or failed."""
        readies = self.log().count("hostel is ready")
        with self._log.open("ab") as log:
            self.process = subprocess.Popen(
                self.command(),
                cwd=self.base,
                env=os.environ | {"LC_ALL": "C.UTF-8"} | self.environment,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                **popen_options,
            )

        def ready():
            assert self.process.poll() is None, f"the host did not start: {self.log()[-2000:]}"
            return self.log().count("hostel is ready") > readies

        if wait:
            wait_until(ready, "the host to be ready")
        return self

    def stop(self, how=signal.SIGTERM):
        """Returns the exit status."""
        process, self.process = self.process, None
        process.send_signal(how)
        try:
            return process.wait(PATIENCE)
        finally:
            process.kill()

    def kill(self):
        self.stop(signal.SIGKILL)

    def log(self):
        return self._log.read_text(errors="replace")

    def request(self, path, method="GET", headers=(), body=None):
        return send(self.port, path, method, headers, body, PATIENCE)

    def text(self, path, **options):
        """The body of a reply that must be a 200."""
        response = self.request(path, **options)
        assert response.status == 200, f"{path}: [{response.status}] {response.text[:500]}"
        return response.text

    def admin(self, path, method="GET", body=None):
        headers = {"Authorization": f"Bearer {self.token}"}
        return send(self.admin_port, path, method, headers, body, PATIENCE)

    def api(self, path, method="GET", body=None, status=200):
        """The JSON of an admin reply, which must have this status."""
        response = self.admin(path, method, body)
        assert response.status == status, f"{path}: [{response.status}] {response.text[:2000]}"
        return json.loads(response.body)

    def deploy(self, name, archive, status=200):
        return self.api(f"/api/apps/{quote(name)}", "PUT", archive, status)

    def undeploy(self, name):
        return self.api(f"/api/apps/{quote(name)}", "DELETE")

    def app(self, name):
        """The app's status, or None if it is not listed."""
        return next((app for app in self.api("/api/apps")["apps"] if app["name"] == name), None)

    def resident_kib(self):
        return self._status_field("VmRSS")

    def peak_resident_kib(self):
        return self._status_field("VmHWM")

    def threads(self):
        return self._status_field("Threads")

    def descriptors(self):
        return len(os.listdir(f"/proc/{self.process.pid}/fd"))

    def _status_field(self, name):
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(status.partition(f"\n{name}:")[2].split()[0])
