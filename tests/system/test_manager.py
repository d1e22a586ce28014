"""Tomcat Manager's text protocol, spoken by Tomcat's own Ant tasks and by hand."""

import subprocess
from base64 import b64encode

import pytest

from harness.client import send
from harness.fixtures import SYSTEM_JARS
from support.tenant import label_of, tenant

BUILD_FILE = """<project>
  <typedef resource="org/apache/catalina/ant/antlib.xml" classpath="{class_path}"/>
  {tasks}
</project>"""


@pytest.fixture(scope="module")
def host(shared_host):
    return shared_host.start()


def ant(host, folder, *tasks):
    login = f'url="http://127.0.0.1:{host.admin_port}/manager/text" username="ci" password="{host.token}"'
    class_path = ":".join(
        f"{SYSTEM_JARS}/tomcat10-{name}.jar"
        for name in ("catalina-ant", "catalina", "util", "juli", "coyote")
    )
    elements = "".join(f"<{task} {login}/>" for task in tasks)
    (folder / "build.xml").write_text(BUILD_FILE.format(class_path=class_path, tasks=elements))
    result = subprocess.run(["ant"], cwd=folder, capture_output=True, text=True, check=False)
    return result.returncode, result.stdout + result.stderr


def manage(host, command, method="GET", body=None, **headers):
    headers["Authorization"] = "Basic " + b64encode(f"ci:{host.token}".encode()).decode()
    return send(host.admin_port, f"/manager/text/{command}", method, headers, body)


def test_tomcats_ant_tasks(host, fixtures, tmp_path):
    for label in ("red", "blue"):
        (tmp_path / f"{label}.war").write_bytes(tenant(fixtures, label))
    status, output = ant(
        host, tmp_path,
        'deploy path="/a/b" war="red.war"',
        f'deploy path="/a/b" localWar="file:{tmp_path}/blue.war" update="true"',
        *(f'{task} path="/a/b"' for task in ("stop", "start", "reload", "sessions")),
        "list", "serverinfo", "findleaks", "threaddump",
    )  # fmt: skip
    assert status == 0, output
    assert "/a/b:running:0:a#b" in output
    assert label_of(host, "/a/b") == "blue"

    status, output = ant(host, tmp_path, 'undeploy path="/a/b"', 'undeploy path="/a/b"')
    assert status == 1 and "OK - Undeployed" in output and "FAIL - there is no app" in output
    assert label_of(host, "/a/b") == 404


def test_an_app_is_replaced_only_with_update(host, fixtures):
    assert manage(host, "deploy?path=/", "PUT", tenant(fixtures, "red")).text.startswith("OK - ")
    assert manage(host, "deploy?path=/", "PUT", tenant(fixtures, "blue")).text.startswith(
        "FAIL - Application already"
    )
    assert label_of(host, "") == "red"
    assert manage(host, "stop?path=/../x").text.startswith("FAIL - ")


@pytest.mark.parametrize(
    "headers",
    [
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},  # a page of an app, on the other port
        {"Origin": "http://127.0.0.1:1"},
        {"User-Agent": "Mozilla/5.0", "Accept-Language": "en"},
    ],
)
def test_requests_that_a_web_page_makes_are_refused(host, headers):
    assert manage(host, "list", **headers).status == 403


def test_the_json_api_takes_no_basic_login(host):
    login = "Basic " + b64encode(f"ci:{host.token}".encode()).decode()
    assert send(host.admin_port, "/api/apps", headers={"Authorization": login}).status == 401
