"""Redeploy after redeploy under load: nothing fails, nothing is stale, and nothing is left."""

import time

import pytest

from harness.archive import pack
from support.gauges import Gauges, collect_loaders, steady_jvm
from support.load import Load
from support.program import BOOT_JDBC_WAR, scaled
from support.tenant import tenant_entries

pytestmark = pytest.mark.endurance


def redeploy_under_load(host, capsys, *, versions, path, times, readings):
    """`versions` take turns. Each is an archive, and the replies by path that it must give."""
    host.start().deploy("shop", versions[-1][0])
    gauges, began = Gauges(host), time.monotonic()
    with Load(host.port, path, clients=3, pause=0.005) as load:
        for number in range(times):
            archive, replies = versions[number % len(versions)]
            host.deploy("shop", archive)
            assert {asked: host.text(asked) for asked in replies} == replies
            if (number + 1) % (times // readings) == 0:
                collect_loaders(host, number + 1)
                gauges.read()
    with capsys.disabled():
        seconds = time.monotonic() - began
        gauges.print(f"{seconds:.0f} s, {times} redeploys, {load.count} requests")
    assert load.failures == []
    assert load.count > 0
    assert len(list(host.base.glob("work/apps/shop/*"))) <= 5  # the list, and four versions
    return gauges


def test_a_small_app(host, fixtures, capsys):
    versions = [
        (
            pack(tenant_entries(fixtures, label)),
            {"/shop/do/label": label, "/shop/label.txt": label},
        )
        for label in ("red", "blue", "green")
    ]
    host.configure({"jvm": steady_jvm(64)})
    gauges = redeploy_under_load(
        host,
        capsys,
        versions=versions,
        path="/shop/do/label",
        times=scaled(48, 1000),
        readings=scaled(6, 20),
    )
    gauges.assert_flat(
        resident_mb=scaled(80, 15), heap_mb=3, metaspace_mb=2, threads=15, descriptors=10
    )


def test_spring_boot_with_a_jdbc_pool(host, capsys):
    war = BOOT_JDBC_WAR.read_bytes()
    host.configure({"jvm": steady_jvm(192)})
    gauges = redeploy_under_load(
        host,
        capsys,
        versions=[(war, {"/shop/notes": '["first"]'})],
        path="/shop/notes",
        times=scaled(3, 50),
        readings=scaled(3, 10),
    )
    gauges.assert_flat(
        resident_mb=scaled(400, 80), heap_mb=20, metaspace_mb=20, threads=20, descriptors=30
    )
