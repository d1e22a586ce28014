"""One host that serves every WAR at once, and a client that behaves like a browser."""

import os
import shutil
import socket
from http.cookiejar import CookieJar
from pathlib import Path
from urllib.error import HTTPError
from urllib.parse import urlencode, urljoin
from urllib.request import HTTPCookieProcessor, ProxyHandler, Request, build_opener

import pytest

from support.host import PATIENCE, Host

BUILT = Path(os.environ["COMPAT_WARS"])


@pytest.fixture(scope="session")
def host(tmp_path_factory):
    with Host(tmp_path_factory.mktemp("compat")) as host:
        host.write({f"webapps/{war.name}": war.read_bytes() for war in BUILT.glob("*.war")})
        host.write({f"lib/{jar.name}": jar.read_bytes() for jar in BUILT.glob("*.jar")})
        shutil.copytree(Path(__file__).parent / "solr", host.base / "solr")
        # With names resolved from this file alone, no app can reach out by name.
        host.write({"hosts": f"127.0.0.1 localhost {socket.gethostname()}\n"})
        properties = {
            "jdk.net.hosts.file": host.base / "hosts",
            "user.home": host.base,
            "solr.solr.home": host.base / "solr",
            "hawtio.disableProxy": "true",
            "hawtio.localAddressProbing": "false",
            "jolokia.discoveryEnabled": "false",
        }
        options = [f"-D{name}={value}" for name, value in properties.items()]
        yield host.configure({"jvm": {"options": options}}).start()


class Browser:
    """Keeps cookies and follows redirects. `url` and `headers` are those of the last reply."""

    def __init__(self, port):
        self.url = f"http://127.0.0.1:{port}/"
        self.headers = None
        self._opener = build_opener(ProxyHandler({}), HTTPCookieProcessor(CookieJar()))

    def get(self, path, *, status=200, headers=None, body=None, method=None):
        request = Request(urljoin(self.url, path), body, headers or {}, method=method)
        try:
            reply = self._opener.open(request, timeout=PATIENCE)
        except HTTPError as refusal:
            reply = refusal
        with reply:
            self.url, self.headers = reply.url, reply.headers
            text = reply.read().decode()
        assert reply.status == status, f"{path}: [{reply.status}] {text[:1000]}"
        return text

    def post(self, path, fields, **options):
        return self.get(path, body=urlencode(fields).encode(), **options)

    def send_json(self, path, text, **options):
        headers = {"Content-Type": "application/json"}
        return self.get(path, body=text.encode(), headers=headers, **options)


@pytest.fixture
def browser(host):
    return Browser(host.port)
