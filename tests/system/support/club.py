"""The app for tests of sessions and logins, and a visitor who keeps its cookie."""

import subprocess
from functools import cache
from urllib.parse import urlencode

from harness.archive import pack
from harness.client import FORM, send
from support.host import PATIENCE
from support.program import HOSTEL

PASSWORD = "sésame: ouvre"


@cache
def users():
    """Settings for ann, a member, and bob, who is none. The hash is made as a user would."""
    made = subprocess.run(
        [HOSTEL, "passwd"], input=f"{PASSWORD}\r\n".encode(), capture_output=True, check=True
    )
    hashed = made.stdout.decode().strip()
    return {
        "ann": {"password_hash": hashed, "roles": ["member"]},
        "bob": {"password_hash": hashed, "roles": ["guest"]},
    }


def club(fixtures, login="FORM", extra="", version="1", javax=False):
    """The WAR. Only the version and the namespace make it compile again."""
    entries = fixtures.app("sessions/club", fill={"VERSION": version}, javax=javax)
    return pack(entries | fixtures.content("sessions/club", {"LOGIN": login, "EXTRA": extra}))


class Visitor:
    def __init__(self, port, app="club", session=None):
        self.port, self.app, self.session = port, app, session

    def request(self, path, method="GET", headers=None, body=None):
        cookie = {"Cookie": f"JSESSIONID={self.session}"} if self.session else {}
        headers = cookie | (headers or {})
        response = send(self.port, f"/{self.app}{path}", method, headers, body, PATIENCE)
        self.session = response.cookie("JSESSIONID").get("value", self.session)
        return response

    def text(self, path, **options):
        response = self.request(path, **options)
        assert response.status == 200, f"{path}: [{response.status}] {response.text[:500]}"
        return response.text.strip()

    def submit(self, name="ann", password=PASSWORD):
        body = urlencode({"j_username": name, "j_password": password}).encode()
        return self.request("/j_security_check", "POST", FORM, body)
