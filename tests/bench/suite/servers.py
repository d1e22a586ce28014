"""The four servers, each on the same JDK and heap, with a base of its own."""

import os
import re
import shutil
import subprocess
import tarfile
import tempfile
import time
from functools import cache
from http.client import HTTPException
from pathlib import Path

from harness.client import send
from harness.server import free_ports
from suite.wars import FETCHED
from support.host import PATIENCE, wait_until, write_tree
from support.program import HOSTEL, ROOT

JDK = Path(os.environ.get("JAVA_HOME") or Path(shutil.which("javac")).resolve().parents[1])
HEAP = "-Xmx2g"
GREETING = {"X-Greeting": "Hello"}


class Server:
    """A context manager. `wars` maps an app's name to its archive."""

    runs_initializers = True  # and so Spring Boot and JSP
    environment = {}

    def __init__(self, wars, files=()):
        self.base = Path(tempfile.mkdtemp(prefix="hostel-bench-"))
        self.port, self.admin_port = free_ports(2)
        self.process = None
        write_tree(
            self.base, {f"webapps/{name}.war": war for name, war in wars.items()} | dict(files)
        )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        if self.process:
            self.process.kill()
            self.process.wait()
        shutil.rmtree(self.base)

    def launch(self, paths, expected):
        """Starts it, and returns the seconds until each path has given the expected text."""
        command = [str(part) for part in self.command()]
        environment = os.environ | {"JAVA_HOME": str(JDK), "LC_ALL": "C.UTF-8"} | self.environment
        with (self.base / "log").open("ab") as log:
            began = time.perf_counter()
            self.process = subprocess.Popen(
                command, cwd=self.base, env=environment, stdout=log, stderr=log
            )
        for path in paths:
            while not self._gives(path, expected):
                waited = time.perf_counter() - began
                assert self.process.poll() is None and waited < 2 * PATIENCE, self.failure(path)
                time.sleep(max(0.001, waited / 100))  # so that asking takes little of the cores
        return time.perf_counter() - began

    def _gives(self, path, expected):
        try:
            return expected in self.get(path).text
        except (OSError, HTTPException):
            return False

    def failure(self, what):
        return f"{self.name} failed at {what}:\n{(self.base / 'log').read_text()[-3000:]}"

    def stop(self):
        self.process.terminate()
        self.process.wait(PATIENCE)

    def get(self, path, method="GET", headers=GREETING, body=None):
        return send(self.port, path, method, headers, body, PATIENCE)

    def cpu_seconds(self):
        return time.clock_gettime(~self.process.pid << 3 | 2)  # as clock_getcpuclockid(3) gives

    def resident_mb(self):
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(re.search(r"VmRSS:\s*(\d+)", status)[1]) / 1024

    def settle(self):
        """Waits until the work that follows a start is done."""
        for _ in range(60):
            before = self.cpu_seconds()
            time.sleep(1.2)
            if self.cpu_seconds() - before < 0.03:
                return

    def fill_caches(self):
        """Waits for whatever it keeps, by itself, to make its next start quicker."""
        self.settle()


class Hostel(Server):
    name = "hostel"
    environment = {"HOSTEL_JVM_OPTIONS": HEAP}

    def fill_caches(self):
        wait_until(lambda: "class cache: saved" in (self.base / "log").read_text())

    def command(self):
        return [
            HOSTEL,
            "serve",
            "--base",
            self.base,
            "--port",
            self.port,
            "--admin-port",
            self.admin_port,
        ]


@cache
def tomcat_home():
    [archive] = (FETCHED / "tomcat").glob("*.tar.gz")
    with tarfile.open(archive) as tar:
        tar.extractall(FETCHED / "tomcat", filter="data")
    return next((FETCHED / "tomcat").glob("apache-tomcat-*"))


class Tomcat(Server):
    """The distribution with no sample apps and no access log, and Jasper set for production."""

    name = "Tomcat"

    def command(self):
        home, conf = tomcat_home(), self.base / "conf"
        if not conf.exists():
            shutil.copytree(home / "conf", conf)
            (self.base / "temp").mkdir()
            self._configure(conf)
        return [
            JDK / "bin/java", HEAP, "-cp", f"{home}/bin/bootstrap.jar:{home}/bin/tomcat-juli.jar",
            f"-Dcatalina.home={home}", f"-Dcatalina.base={self.base}", f"-Djava.io.tmpdir={self.base}/temp",
            "org.apache.catalina.startup.Bootstrap", "start",
        ]  # fmt: skip

    def _configure(self, conf):
        server = re.sub(r"<!--.*?-->", "", (conf / "server.xml").read_text(), flags=re.S)
        server = re.sub(r"<Valve[^>]*AccessLogValve[^>]*>", "", server)
        connector = (
            f'port="{self.port}" address="127.0.0.1" acceptCount="1024" maxKeepAliveRequests="-1"'
        )
        server = server.replace('port="8080"', connector).replace('port="8005"', 'port="-1"')
        (conf / "server.xml").write_text(server.replace("<Host ", '<Host startStopThreads="0" '))
        jsp = "org.apache.jasper.servlet.JspServlet</servlet-class>"
        production = "<param-name>development</param-name><param-value>false</param-value>"
        web = (conf / "web.xml").read_text()
        (conf / "web.xml").write_text(
            web.replace(jsp, f"{jsp}<init-param>{production}</init-param>")
        )


@cache
def launcher_class_path(name):
    folder = FETCHED / name.lower()
    source = ROOT / "tests" / "bench" / "launchers" / f"{name}Launcher.java"
    subprocess.run(
        [JDK / "bin/javac", "-cp", f"{folder}/*", "-d", folder / "classes", source], check=True
    )
    return f"{folder}/classes:{folder}/*"


class Embedded(Server):
    def command(self):
        class_path = launcher_class_path(self.name)
        return [
            JDK / "bin/java",
            HEAP,
            "-cp",
            class_path,
            f"{self.name}Launcher",
            self.base,
            self.port,
        ]


class Jetty(Embedded):
    name = "Jetty"


class Undertow(Embedded):
    name = "Undertow"
    runs_initializers = False


def available():
    peers = (Tomcat, Jetty, Undertow)
    return [Hostel, *(peer for peer in peers if (FETCHED / peer.name.lower() / "fetched").exists())]
