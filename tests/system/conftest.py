import pytest

from harness.fixtures import Fixtures
from support.host import Host
from support.program import ROOT, installed_jdks


@pytest.fixture(scope="session")
def fixtures():
    """Builds the apps and jars in fixtures/: `pack(fixtures.app("deploy/sign"))`."""
    return Fixtures(ROOT / "tests" / "system" / "fixtures")


@pytest.fixture(scope="session")
def acceptance_fixtures():
    return Fixtures(ROOT / "tests" / "acceptance" / "fixtures")


@pytest.fixture
def host(tmp_path):
    """A host that is not started yet."""
    with Host(tmp_path) as host:
        yield host


@pytest.fixture(scope="module")
def shared_host(tmp_path_factory):
    """One for a whole module, which starts it in a fixture of its own."""
    with Host(tmp_path_factory.mktemp("host")) as host:
        yield host


@pytest.fixture(params=installed_jdks().items(), ids=lambda item: f"jdk{item[0]}")
def jdk_home(request):
    """Runs the test once for each installed JDK."""
    return request.param[1]
