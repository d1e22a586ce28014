"""The program under test, and the JDKs that it can be run on."""

import os
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]
HOSTEL = Path(os.environ.get("HOSTEL") or ROOT / "build" / "hostel")
BOOT_JDBC_WAR = ROOT / "build" / "compat" / "boot-jdbc.war"

# Under ASan, memory figures mean nothing.
SANITIZED = "HOSTEL_SANITIZED" in os.environ


def hostel(*arguments, **options):
    """Runs a command to its end, and returns the CompletedProcess with its output as text."""
    options = {"capture_output": True, "text": True, "timeout": 300} | options
    return subprocess.run([HOSTEL, *map(str, arguments)], check=False, **options)


def installed_jdks():
    """The home of one JDK for each release from 17 on, by release."""
    homes = {}
    for release_file in sorted(Path("/usr/lib/jvm").glob("*/release")):
        home = release_file.parent.resolve()
        version = release_file.read_text().partition('JAVA_VERSION="')[2]
        release = int(version.replace('"', ".").partition(".")[0].partition("-")[0] or 0)
        if release >= 17 and (home / "lib" / "server" / "libjvm.so").exists():
            homes[release] = home
    return homes


def scaled(short, full):
    """The size of a test: small in `make test`, and full in `make endurance`."""
    return full if "ENDURANCE" in os.environ else short
