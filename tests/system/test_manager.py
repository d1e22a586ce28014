"""Tomcat Manager's text protocol, spoken by Tomcat's own Ant tasks and by hand."""

import subprocess
from base64 import b64encode
from contextlib import closing
from http.client import HTTPConnection

import pytest

from harness.client import send
from harness.fixtures import SYSTEM_JARS
from support.host import PATIENCE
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
        "list", "resources", "findleaks", "threaddump",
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


def test_a_command_for_another_version_leaves_the_app_alone(host, fixtures):
    def deploy(version, label):
        return manage(host, f"deploy?path=%2Fv&version={version}", "PUT", tenant(fixtures, label))

    assert deploy("1", "red").text.startswith("OK - ")
    assert deploy("1", "blue").text.startswith("FAIL - Application already")
    assert deploy("2", "blue").text.startswith("OK - ")
    assert "/v:running:0:v##2\n" in manage(host, "list").text
    assert manage(host, "undeploy?path=%2Fv&version=1").text.startswith("FAIL - No context")
    assert label_of(host, "/v") == "blue"
    for command in ("stop", "start", "undeploy"):
        assert manage(host, f"{command}?path=%2Fv&version=2").text.startswith("OK - ")


def test_what_cargo_and_the_maven_plugin_send(host, fixtures):
    login = "Basic " + b64encode(f"ci:{host.token}".encode()).decode()
    with closing(HTTPConnection("127.0.0.1", host.admin_port, timeout=PATIENCE)) as connection:
        chunks = iter([tenant(fixtures, "red")])
        path = "/manager/text/deploy?path=%2Ftool&update=true&tag=t"
        connection.request("PUT", path, chunks, {"Authorization": login})
        assert connection.getresponse().read().startswith(b"OK - ")
    assert manage(host, "serverinfo").text.startswith("OK - ")
    assert manage(host, "stop?path=/tool%00x").text.startswith("FAIL - ")
    assert manage(host, "stop?flag&bad=%&path=/tool").text.startswith("OK - ")
