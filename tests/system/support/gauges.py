"""What a host holds, read again and again, to show that it does not grow."""

from support.host import wait_until
from support.program import SANITIZED


def steady_jvm(heap_mb):
    """Settings under which neither a growing heap nor the JVM's own threads pass for a leak."""
    heap = [f"-Xms{heap_mb}m", f"-Xmx{heap_mb}m", "-XX:+AlwaysPreTouch"]
    return {"options": [*heap, "-XX:ActiveProcessorCount=2"]}


def metrics(host):
    lines = host.admin("/metrics").text.splitlines()
    pairs = (line.rpartition(" ") for line in lines if not line.startswith("#"))
    return {name: float(value) for name, _, value in pairs}


def collect_loaders(host, count):
    """Waits until `count` loaders have been collected in all, and no stopped one is left."""

    def all_gone():
        host.api("/api/leaks/collect", "POST", b"")
        now = metrics(host)
        return now["hostel_loaders_stopped"] == 0 and host.api("/api/leaks")["collected"] >= count

    wait_until(all_gone, "the old loaders to be collected", pause=0.3)


class Gauges:
    def __init__(self, host):
        self._host = host
        self._readings = {}

    def read(self):
        jvm = metrics(self._host)
        reading = {
            "resident_mb": self._host.resident_kib() / 1024,
            "heap_mb": jvm["hostel_jvm_heap_used_bytes"] / 2**20,
            "metaspace_mb": jvm["hostel_jvm_metaspace_used_bytes"] / 2**20,
            "threads": self._host.threads(),
            "descriptors": self._host.descriptors(),
        }
        for name, value in reading.items():
            self._readings.setdefault(name, []).append(value)

    def print(self, title):
        print(f"\n{title}")
        for name, values in self._readings.items():
            shown = values[::-1][:: max(1, len(values) // 10)][::-1]
            print(f"  {name:<13}" + "".join(f"{value:9.1f}" for value in shown))

    def assert_flat(self, **allowances):
        """The first third is warm-up. A leak lifts even the lowest reading of the last third above
        the readings that follow the warm-up, which a passing peak or dip cannot do."""
        for name, allowance in allowances.items():
            values = self._readings[name]
            third = len(values) // 3
            growth = min(values[-third:]) - max(values[third:-third][:2])
            if not (SANITIZED and name == "resident_mb"):
                assert growth <= allowance, f"{name} grows: {values}"
