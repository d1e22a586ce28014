"""An app with a library conflict, for the tests of the admin API and page."""

from harness.archive import pack

MARKUP_JAR = "<img src=x onerror=alert(1)>-3.0.jar"


def pricing(fixtures, release):
    """Release 2 lacks the method that the shop calls."""
    entries = fixtures.library("admin/pricing")
    if release == 2:
        entries = {name: data.replace(b"total", b"gross") for name, data in entries.items()}
    return pack(entries | {"pricing/rates.txt": str(release).encode()})


def shop(fixtures, release):
    """Bundles that release, or none, and a jar that it never uses."""
    entries = fixtures.app("admin/shop", against=[pricing(fixtures, 1)])
    unused = {"unused/Unused.class": entries["WEB-INF/classes/kit/Probe$Step.class"]}
    entries[f"WEB-INF/lib/{MARKUP_JAR}"] = pack(unused)
    if release:
        entries[f"WEB-INF/lib/pricing-{release}.0.jar"] = pricing(fixtures, release)
    return pack(entries)


def start_with_common_pricing(host, fixtures, apps):
    host.write({"lib/pricing-1.5.jar": pricing(fixtures, 1)})
    return host.write(
        {f"webapps/{name}.war": shop(fixtures, release) for name, release in apps.items()}
    ).start()
