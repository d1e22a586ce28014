"""Whatever interrupts a deploy, the next start serves one version, whole."""

import random
import resource
import subprocess
import threading
import time
from contextlib import suppress
from http.client import HTTPException

import pytest

from harness.archive import pack
from support.host import Host
from support.program import scaled
from support.tenant import label_of, tenant_entries

PAGES = [f"pages/{number}.txt" for number in range(60)]


@pytest.fixture(scope="module")
def archives(fixtures):
    """Large enough that unpacking is a fair part of a deploy, and labelled throughout."""
    noise = random.Random(1).randbytes(20_000)
    return {
        label: pack(tenant_entries(fixtures, label) | dict.fromkeys(PAGES, label.encode() + noise))
        for label in ("red", "blue")
    }


def whole_version(host):
    label = label_of(host, "/shop")
    assert label in ("red", "blue"), host.app("shop")
    for page in PAGES:
        body = host.request(f"/shop/{page}").body
        assert body.startswith(label.encode()) and len(body) == len(label) + 20_000
    return label


@pytest.mark.endurance
def test_kill_at_any_moment_of_a_deploy_loses_nothing(host, archives):
    chance = random.Random(5)
    host.start().deploy("shop", archives["blue"])
    began = time.monotonic()
    host.deploy("shop", archives["red"])
    span = 2 * (time.monotonic() - began) + 0.03  # a drop is noticed a little later than an upload
    serving, outcomes = "red", set()

    def upload(label, acknowledged):
        with suppress(OSError, HTTPException):
            if host.admin("/api/apps/shop", "PUT", archives[label]).status == 200:
                acknowledged.append(label)

    def drop(label, _):
        with (host.webapps / "shop.war").open("wb", buffering=0) as file:
            file.write(archives[label][: chance.choice([None, None, None, 100_000])])

    for _ in range(scaled(12, 200)):
        new, acknowledged = "blue" if serving == "red" else "red", []
        deploy = threading.Thread(target=chance.choice([upload, drop]), args=(new, acknowledged))
        moment = chance.uniform(0, span)
        deploy.start()
        time.sleep(moment)
        host.kill()
        deploy.join()
        host.start()
        serving = whole_version(host)
        assert acknowledged in ([], [serving])
        outcomes.add(serving == new)
    assert scaled(True, outcomes == {True, False}), "the moments should fall on both sides"
    assert [path.name for path in host.webapps.iterdir()] == ["shop.war"]
    assert len(list(host.base.glob("work/apps/shop/*"))) <= 5  # the list, and four versions


def test_a_write_that_fails_refuses_the_deploy_and_names_the_cause(host, archives):
    host.start().deploy("shop", archives["red"])
    resource.prlimit(host.process.pid, resource.RLIMIT_FSIZE, (500_000, resource.RLIM_INFINITY))
    assert "File too large" in host.deploy("shop", archives["blue"], status=422)["error"]
    assert whole_version(host) == "red"
    assert list(host.base.glob("work/tmp/*")) == []


@pytest.fixture
def small_disk(tmp_path):
    disk = tmp_path / "disk"
    disk.mkdir()
    mount = ["mount", "-t", "tmpfs", "-o", "size=24m", "tmpfs", disk]
    if subprocess.run(mount, check=False, capture_output=True).returncode != 0:
        pytest.skip("this user cannot mount a file system")
    yield disk
    subprocess.run(["umount", "--lazy", disk], check=True)


@pytest.mark.endurance
def test_a_disk_that_fills_at_any_point_of_a_deploy(small_disk, tmp_path, archives):
    with Host(tmp_path) as host:
        host.base = small_disk
        host.webapps = small_disk / "webapps"
        host.configure({"defaults": {"versions_kept": 1}, "jvm": {"class_cache": False}})
        host.start().deploy("shop", archives["red"])
        serving, statuses = "red", set()
        for room in range(0, 4_400_000, scaled(700_000, 50_000)):
            filler = small_disk / "filler"
            with suppress(OSError), filler.open("wb", buffering=0) as file:
                while True:
                    file.write(bytes(1 << 20))
            with filler.open("r+b") as file:
                file.truncate(filler.stat().st_size - room)
            new = "blue" if serving == "red" else "red"
            status = host.admin("/api/apps/shop", "PUT", archives[new]).status
            statuses.add(status)
            serving = new if status == 200 else serving
            assert whole_version(host) == serving
            host.kill()
            host.start()
            whole_version(host)
            filler.unlink()
            host.kill()
            host.start()
            assert whole_version(host) == serving
        assert statuses == {200, 422}
