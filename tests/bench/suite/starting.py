"""Launching, deploying and loading classes. Each sample is a new process."""

import time

from suite import wars
from suite.results import Row
from suite.servers import Hostel

HELLO = "/hello?name=world"
HELLO_REPLY = "Hello, world"


def turns(servers, rounds):
    """Each server in turn, so that a slow spell of the machine falls on all alike."""
    return [server for _ in range(rounds) for server in servers]


def timed_in_app(server, path):
    seconds, found = server.get(path).text.split(" | ")
    return float(seconds), int(found)


def small(results, servers, rounds):
    war = wars.small()
    for kind in turns(servers, rounds + 2):
        with kind({"app": war}) as server:
            seconds = server.launch([f"/app{HELLO}"], HELLO_REPLY)
            memory = server.resident_mb()
        results.add(Row("Launch to first reply, small WAR", "ms", 10, 3), server, seconds * 1000)
        results.add(Row("Resident memory then", "MB", 3, 1), server, memory)


def large(results, servers, rounds):
    counts = []
    for kind in turns(servers, rounds):
        with kind({"app": wars.large()}) as server:
            launch = server.launch([f"/app{HELLO}"], HELLO_REPLY)
            server.settle()
            seconds, loaded = timed_in_app(server, "/app/classes/load")
        counts.append(loaded)
        results.add(Row("Launch to first reply, WAR of 80 jars", "ms", 8, 3), server, launch * 1000)
        results.add(Row("Loading all its classes", "ms", 3, 2), server, seconds * 1000)
    assert min(counts) > 0.99 * max(counts) > 10000, f"classes loaded: {counts}"


def misses(results, servers, rounds):
    for count in (10, 1000):
        war = wars.many_jars(count)
        for kind in servers:
            with kind({"app": war}) as server:
                server.launch([f"/app{HELLO}"], HELLO_REPLY)
                for what, path in [("Class", "miss-classes"), ("Resource", "miss-resources")]:
                    warm_until = time.monotonic() + 3
                    while time.monotonic() < warm_until:
                        timed_in_app(server, f"/app/classes/{path}")
                    for _ in range(rounds):
                        seconds, found = timed_in_app(server, f"/app/classes/{path}")
                        assert found == 0
                        row = Row(f"{what} miss, {count:,} jars", "µs", 5)
                        results.add(row, server, seconds / 5000 * 1e6)


def spring_boot(results, servers, rounds):
    first = Row("Spring Boot WAR, first start", "ms", over_best=1.5)
    again = Row("Spring Boot WAR, restart", "ms", over_best=2)
    for kind in turns([kind for kind in servers if kind.runs_initializers], rounds):
        with kind({"app": wars.spring_boot()}) as server:
            results.add(first, server, server.launch([f"/app{HELLO}"], "world") * 1000)
            server.fill_caches()
            server.stop()
            results.add(again, server, server.launch([f"/app{HELLO}"], "world") * 1000)


def hundred_apps(results, servers, rounds):
    war = wars.small()
    for kind in turns(servers, rounds):
        memory = {}
        for count in (1, 100):
            names = [f"app{number}" for number in range(count)]
            with kind(dict.fromkeys(names, war)) as server:
                seconds = server.launch([f"/{name}{HELLO}" for name in names], HELLO_REPLY)
                memory[count] = server.resident_mb()
        results.add(
            Row("100 small apps, until all serve", "ms", over_best=3), server, seconds * 1000
        )
        each = (memory[100] - memory[1]) / 99 * 1024
        results.add(Row("100 small apps, memory for each", "KB", over_best=2), server, each)


def bundles(results, _, rounds):
    """20 apps that each load all of Jackson and Guava."""
    jars = wars.real_jars(
        "jackson-core", "jackson-databind", "jackson-annotations", "guava", "failureaccess"
    )
    classes = wars.class_names(jars)
    names = [f"app{number}" for number in range(20)]
    packages = sorted({name.rpartition(".")[0] for name in classes})
    imports = ", ".join(f'"{package};resolution:=optional"' for package in packages)
    shared = {f"bundles/{name}": jar for name, jar in jars.items()}
    shared["conf/hostel.yaml"] = f"defaults: {{imports: [{imports}]}}"
    ways = {
        "private copies": (wars.with_jars(jars, classes), {}),
        "bundles": (wars.with_jars({}, classes), shared),
    }
    for way in turns(ways, rounds):
        war, files = ways[way]
        with Hostel(dict.fromkeys(names, war), files) as server:
            seconds = server.launch([f"/{name}/classes/load" for name in names], " | ")
            assert timed_in_app(server, "/app0/classes/load")[1] > 0.9 * len(classes)
            metaspace = int(server.get("/app0/classes/metaspace").text) / 2**20
            title = f"20 apps with Jackson and Guava as {way}"
            results.add(Row(f"{title}: start and load", "ms"), server, seconds * 1000)
            results.add(Row(f"{title}: metaspace", "MB"), server, metaspace)
            results.add(Row(f"{title}: resident", "MB"), server, server.resident_mb())
