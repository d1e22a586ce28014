"""An installed hostel needs nothing of the checkout, and no root."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

from support.host import Host
from support.program import ROOT, SANITIZED
from support.tenant import label_of, tenant

pytestmark = pytest.mark.skipif(SANITIZED, reason="it is the plain build that is installed")
NOBODY = 65534


def run(*command):
    environment = {name: value for name, value in os.environ.items() if "MAKE" not in name}
    return subprocess.check_output(command, cwd=ROOT, env=environment, text=True)


@pytest.fixture
def folder():
    """One that another user can enter, which pytest's are not."""
    with tempfile.TemporaryDirectory() as path:
        Path(path).chmod(0o755)
        yield Path(path)


def expect_to_serve(program, folder, fixtures):
    as_root = os.geteuid() == 0
    with Host(folder) as host:
        host.program = program
        host.write({"webapps/shop.war": tenant(fixtures, "red"), "webapps/jsp/a.jsp": "${6 * 7}"})
        for path in [host.base, *host.base.rglob("*")] if as_root else []:
            os.chown(path, NOBODY, NOBODY)
        host.start(**({"user": NOBODY, "group": NOBODY, "extra_groups": []} if as_root else {}))
        assert [label_of(host, "/shop"), host.text("/jsp/a.jsp")] == ["red", "42"]
        assert str(ROOT) not in Path(f"/proc/{host.process.pid}/maps").read_text()


def test_make_install_and_uninstall(folder, fixtures):
    run("make", "install", f"DESTDIR={folder}/stage", "PREFIX=/opt/site")
    prefix = Path(shutil.move(folder / "stage/opt/site", folder / "moved"))
    expect_to_serve(prefix / "bin/hostel", folder, fixtures)
    unit = (prefix / "lib/systemd/system/hostel.service").read_text()
    assert "ExecStart=/opt/site/bin/hostel serve" in unit

    complete = f"""source {prefix}/share/bash-completion/completions/hostel
        COMP_WORDS=(hostel ser); COMP_CWORD=1; _hostel {prefix}/bin/hostel; echo $COMPREPLY
        COMP_WORDS=(hostel serve --adm); COMP_CWORD=2; _hostel {prefix}/bin/hostel; echo $COMPREPLY"""
    assert run("bash", "-c", complete).split() == ["serve", "--admin-port"]

    run("make", "uninstall", f"PREFIX={prefix}")
    assert [path for path in prefix.rglob("*") if not path.is_dir()] == []


@pytest.mark.skipif(not shutil.which("dpkg-deb"), reason="this is no Debian system")
def test_the_debian_package(folder, fixtures):
    run("make", "deb")
    package = max(ROOT.glob("build/hostel_*.deb"), key=os.path.getmtime)
    assert "libmicrohttpd" in run("dpkg-deb", "--field", package, "Depends")
    run("dpkg-deb", "--extract", package, folder / "root")
    assert (folder / "root/usr/share/man/man1/hostel.1.gz").exists()
    assert "servlet-api.jar" in (folder / "root/usr/share/doc/hostel/copyright").read_text()
    expect_to_serve(folder / "root/usr/bin/hostel", folder, fixtures)
