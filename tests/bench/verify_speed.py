#!/usr/bin/env python3
"""Times `hostel verify` against HotSpot's own loading and linking of the same jars.

Both are timed as whole processes, from the jars on disk; the JVM's bare start-up is then taken off
HotSpot's time. hostel checks every copy of a class, HotSpot only the first."""

import argparse
import json
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ORACLE = Path(__file__).resolve().parents[1] / "mutants" / "Oracle.java"
INSTALLED = ["tomcat10-*.jar", "lucene-*.jar", "junit4.jar", "hamcrest.jar"]


def cpu_seconds():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def measure(command, runs):
    """The output, and the median wall and CPU seconds. A first run warms the page cache."""
    walls, cpus = [], []
    for _ in range(runs + 1):
        wall, cpu = time.perf_counter(), cpu_seconds()
        output = subprocess.run(command, stdout=subprocess.PIPE, text=True).stdout
        walls.append(time.perf_counter() - wall)
        cpus.append(cpu_seconds() - cpu)
    return output, statistics.median(walls[1:]), statistics.median(cpus[1:])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hostel", default="build/hostel")
    parser.add_argument("--runs", type=int, default=7)
    parser.add_argument("jars", nargs="*", help="default: Debian's Tomcat 10, Lucene and JUnit")
    options = parser.parse_args()
    found = {jar.resolve() for name in INSTALLED for jar in Path("/usr/share/java").glob(name)}
    jars = options.jars or sorted(found)

    output, wall, cpu = measure([options.hostel, "verify", "--json", *jars], options.runs)
    report = json.loads(output)
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["javac", "-d", folder, ORACLE], check=True)
        oracle = ["java", "-cp", folder, "Oracle", "jars"]
        _, idle_wall, idle_cpu = measure(oracle, options.runs)
        summary, jvm_wall, jvm_cpu = measure([*oracle, *jars], options.runs)
    jvm_wall, jvm_cpu = jvm_wall - idle_wall, jvm_cpu - idle_cpu

    rate, ratio = report["classes"] / wall, jvm_wall / wall
    failed = len(report["rejected"]) + len(report["undecided"])
    print(f"{len(jars)} jars, median of {options.runs} runs")
    print(
        f"hostel   {wall:.3f} s, {cpu:.3f} s CPU: {report['classes']} classes, {failed} not passed"
    )
    print(f"HotSpot  {jvm_wall:.3f} s, {jvm_cpu:.3f} s CPU: {summary.strip()}")
    print(f"{rate:,.0f} classes a second; {ratio:.1f} times HotSpot, {jvm_cpu / cpu:.1f} by CPU")
    return rate < 20000 or ratio < 3


if __name__ == "__main__":
    sys.exit(main())
