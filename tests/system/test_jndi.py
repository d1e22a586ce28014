"""Pooled data sources, and entries from hostel.yaml."""

from pathlib import Path
from urllib.parse import urlencode

import pytest

from harness.archive import pack
from harness.fixtures import system_jar
from support.host import wait_until


@pytest.fixture(scope="module")
def war(fixtures):
    return pack(fixtures.app("context/pooled", libs={"h2.jar": system_jar("h2.jar")}))


@pytest.fixture(scope="module")
def running(shared_host, war):
    source = {"url": "jdbc:h2:mem:from_yaml", "username": "bob", "password": "x"}
    settings = {
        "env": {"retries": "5", "added": "text"},
        "datasources": {"jdbc/replaced": source | {"properties": {"MODE": "Oracle"}}},
    }
    shared_host.configure({"apps": {"pooled": settings}})
    return shared_host.write({"webapps/pooled.war": war}).start()


def describe(host, source, app="pooled"):
    mode = "select setting_value from information_schema.settings where setting_name = 'MODE'"
    sql = f"select concat_ws(' ', database(), user(), ({mode}))"
    return host.text(f"/{app}/query?" + urlencode({"source": source, "sql": sql}))


def test_a_resource_of_context_xml_is_a_pool_with_its_settings(running):
    assert describe(running, "small") == "SMALL ANN MySQL"
    assert running.text("/pooled/two?small") == "false | SQLTransientConnectionException"


def test_the_configuration_replaces_a_data_source_and_finds_its_driver(running):
    assert describe(running, "replaced") == "FROM_YAML BOB Oracle"


def test_web_xml_may_name_a_vendors_data_source_and_link_to_it(running):
    assert describe(running, "vendor") == describe(running, "linked") == "VENDOR EVE REGULAR"


def test_a_data_source_of_web_xml_has_its_isolation_level(running):
    sql = "select isolation_level from information_schema.sessions where session_id = session_id()"
    query = urlencode({"source": "vendor", "sql": sql})
    assert running.text(f"/pooled/query?{query}") == "SERIALIZABLE"


def test_a_factorys_resource_is_closed_unless_its_close_method_is_empty(running, war):
    running.deploy("parts", war)
    running.text("/parts/lookup?kept")
    running.text("/parts/lookup?closed")
    running.undeploy("parts")
    wait_until(lambda: "the end of closed" in running.log())
    assert "the end of kept" not in running.log()
    assert "closing kept" not in running.log()


def test_entries_have_their_declared_types(running):
    assert running.text("/pooled/lookup?retries") == "Integer | 5"
    assert running.text("/pooled/lookup?added") == "String | text"
    assert running.text("/pooled/lookup?unit") == "TimeUnit | DAYS"


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("wrong", '"many"'),
        ("jdbc/driverless", "no JDBC driver"),
        ("mail/session", "no factory"),
        ("unready", "ExceptionInInitializerError"),
    ],
)
def test_an_entry_that_cannot_be_made_says_why(running, name, cause):
    answer = running.text(f"/pooled/lookup?{name}")
    assert f"{name} cannot be made" in answer
    assert cause in answer
    assert "secret" not in answer


@pytest.mark.parametrize("name", ["com.zaxxer.hikari.HikariConfig", "hostel.naming.Environment"])
def test_the_app_does_not_see_the_pool(running, name):
    assert running.text(f"/pooled/sees?{name}") == "ClassNotFoundException"


def test_a_thread_of_no_app_gets_a_context_with_no_names(running):
    assert running.text("/pooled/outside") == "NameNotFoundException"


def test_a_pool_ends_with_its_app(running, war):
    def pool_threads():
        names = []
        for task in Path(f"/proc/{running.process.pid}/task").iterdir():
            try:
                names.append((task / "comm").read_text())
            except OSError:
                continue
        return [name for name in names if name.startswith("brief jdbc")]

    running.deploy("brief", war)
    describe(running, "small", "brief")
    assert pool_threads()
    running.undeploy("brief")
    wait_until(lambda: not pool_threads(), "the pool's threads to end")
