"""The embedded JVM: its guards, its output, the class loader's finer points, the class cache."""

import signal
import subprocess
from pathlib import Path

import pytest

from harness.archive import pack, under
from harness.fixtures import compile_sources
from support.host import Host, wait_until
from support.program import installed_jdks

SEALED = b"Manifest-Version: 1.0\nSealed: true\n"
TOMCAT_LOGGING = b"""\xef\xbb\xbfshop.level = ${shop.level}\r
handlers = 1shop.org.apache.juli.AsyncFileHandler, java.util.logging.ConsoleHandler\r
1shop.org.apache.juli.AsyncFileHandler.level = FINE\r
1shop.org.apache.juli.AsyncFileHandler.directory = ${catalina.base}/logs\r
"""
MANY = 250  # more than make a class cache worthwhile


def signed(jar, folder):
    """Signs a jar with a new key."""
    tools = next(iter(installed_jdks().values())) / "bin"
    path, store = folder / "signed.jar", ["-keystore", folder / "keys", "-storepass", "secret"]
    path.write_bytes(jar)
    key = ["-genkeypair", "-alias", "maker", "-keyalg", "EC", "-dname", "CN=maker"]
    subprocess.run([tools / "keytool", *key, *store], check=True, capture_output=True)
    subprocess.run([tools / "jarsigner", *store, path, "maker"], check=True, capture_output=True)
    return path.read_bytes()


@pytest.fixture(scope="module")
def apps(fixtures, tmp_path_factory):
    probe, tool = fixtures.app("jvm/probe"), fixtures.library("jvm/library")
    split = {"WEB-INF/classes/tool/Second.class": tool["tool/Second.class"]}

    def with_jar(jar, more=None):
        return pack(probe | {"WEB-INF/lib/tool.jar": jar} | (more or {}))

    return {
        "webapps/one.war": with_jar(pack(tool)),
        "webapps/two.war": with_jar(pack(tool)),
        "webapps/tomcat.war": pack(probe | {"WEB-INF/classes/logging.properties": TOMCAT_LOGGING}),
        "webapps/sealed.war": with_jar(pack(tool | {"META-INF/MANIFEST.MF": SEALED}), split),
        "webapps/signed.war": with_jar(signed(pack(tool), tmp_path_factory.mktemp("keys"))),
    }


@pytest.fixture(scope="module", params=installed_jdks().items(), ids=lambda item: f"jdk{item[0]}")
def lab(request, apps, tmp_path_factory):
    options = ["-Dgreeting=hello", "--add-opens java.base/java.net=ALL-UNNAMED", "-Xcheck:jni"]
    options.append("-Dshop.level=FINE")
    with Host(tmp_path_factory.mktemp("lab")) as host:
        host.configure({"jvm": {"home": str(request.param[1]), "options": options}})
        yield host.write(apps).start()
        assert "in native method" not in host.log()


def logged(host, *words):
    return any(all(word in line for word in words) for line in host.log().splitlines())


def test_exit_and_halt_throw_in_the_caller(lab):
    assert lab.text("/one/exit") == "SecurityException | SecurityException"


def test_options_reach_the_jvm_and_tomcats_packages_are_open(lab):
    assert lab.text("/one/property?name=greeting") == "hello"
    assert lab.text("/one/opens") == "true | true | false"


def test_an_option_that_the_jvm_refuses_ends_the_start(host):
    host.configure({"jvm": {"options": ["-Xnonsense"]}})
    result = subprocess.run(host.command(), capture_output=True, text=True, timeout=90, check=False)
    assert result.returncode == 1
    assert "-Xnonsense" in result.stderr and "check jvm.options" in result.stderr


def test_the_servlet_api_still_finds_its_messages(lab):
    assert lab.text("/one/api-message").startswith("Cookie name may not be")


def test_an_app_sees_an_agents_classes_but_still_not_the_hosts(host, fixtures, apps):
    host.write({"agent.jar": fixtures.jar("jvm/agent"), "webapps/one.war": apps["webapps/one.war"]})
    host.configure({"jvm": {"options": [f"-javaagent:{host.base}/agent.jar=on"]}}).start()
    assert host.text("/one/property?name=agent") == "on"
    assert host.text("/one/load?name=agent.Agent") == "ok"
    assert host.text("/one/load?name=hostel.core.Log") == "ClassNotFoundException"
    assert host.text("/one/resource?name=agent/Agent.class") == "true"
    for hidden in ("hostel/core/Log.class", "javax/servlet/Servlet.class"):
        assert host.text(f"/one/resource?name={hidden}") == "false"


def test_a_child_process_can_be_signalled(lab):
    blocked = int(lab.text("/one/child-mask"), 16)
    assert not any(
        blocked >> (number - 1) & 1 for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP)
    )


def test_output_carries_the_apps_name(lab):
    lab.text("/two/print")
    assert all(logged(lab, "two", text) for text in ("grüß dich", "on err", "after close"))


def test_each_app_has_its_own_loggers(lab):
    assert lab.text("/one/verbose") == "ok"
    lab.text("/one/log?item=apple")
    lab.text("/two/log?item=pear%F0%9F%8D%90")
    assert logged(lab, "one", "fine apple")
    assert logged(lab, "two", "shop.cart: item pear\N{PEAR}")
    assert not logged(lab, "fine pear")


def test_an_apps_logging_properties_are_read_as_tomcat_reads_them(lab):
    lab.text("/tomcat/log?item=plum")
    assert lab.log().count("fine plum") == lab.log().count("item plum") == 1
    assert "cannot set up logger" not in lab.log()


def test_every_app_and_version_finds_the_jdbc_driver_that_it_declares(lab, fixtures):
    war = pack(fixtures.app("jvm/probe") | {"WEB-INF/lib/db.jar": fixtures.jar("jvm/driver")})
    for name in ("first", "second", "first"):
        lab.deploy(name, war)
        assert lab.text(f"/{name}/drivers") == "1"


def test_sigquit_logs_a_thread_dump(lab):
    lab.process.send_signal(signal.SIGQUIT)
    wait_until(lambda: logged(lab, '"Finalizer" daemon'), "the dump")


def test_a_transformer_weaves_its_own_app_but_not_the_throwaway_loader(lab):
    assert lab.text("/one/weave") == "plain | woven"
    assert lab.text("/two/word") == "plain"


def test_the_loader_is_a_parallel_url_class_loader(lab):
    assert lab.text("/two/loader") == "2 | true | true"


@pytest.mark.parametrize(
    "name",
    ["", "tool/Tool", "%5BLtool.Tool%3B", "tool.Tool%00", "%C3%A9" * 300, "hostel.core.Log"],
    ids=lambda name: name[:20],
)
def test_an_odd_name_is_not_found(lab, name):
    assert lab.text(f"/two/load?name={name}") == "ClassNotFoundException"


def test_a_sealed_package_admits_no_class_from_elsewhere(lab):
    assert lab.text("/sealed/word") == "plain"
    assert lab.text("/sealed/load?name=tool.Second") == "SecurityException"


def test_a_class_from_a_signed_jar_has_its_certificate(lab):
    assert lab.text("/signed/signers") == "1"


def test_a_restart_maps_app_classes_from_the_cache_unless_they_changed(host, fixtures, jdk_home):
    def deploy(version):
        classes = "".join(f"class C{i} implements Cloneable {{}}" for i in range(1, MANY))
        source = (
            f"package many; public class C0 {{ public static int VERSION = {version}; }} {classes}"
        )
        many = compile_sources({"C0.java": source.encode()}, [], 17)
        host.write(
            {
                "webapps/app.war": pack(
                    fixtures.app("jvm/probe")
                    | under("WEB-INF/lib/", {"many things.jar": pack(many)})
                )
            }
        )

    loads = Path(host.base) / "loads.log"
    host.configure({"jvm": {"home": str(jdk_home), "options": [f"-Xlog:class+load:file={loads}"]}})
    deploy(1)
    host.start().text("/app/add-weaver")  # it gives C2 another interface than its file has
    assert host.text(f"/app/load-many?count={MANY}") == "1"
    wait_until(lambda: "class cache:" in host.log(), "the class cache")
    assert "class cache: saved" in host.log()
    assert host.stop() == 0

    deploy(2)
    assert host.start().text(f"/app/load-many?count={MANY}") == "2"
    assert "many.C1 source: shared objects file" in loads.read_text()
    assert "many.C0 source: file:" in loads.read_text()
    assert host.stop() == 0

    [archive] = Path(host.base).glob("work/cache/classes/*.jsa")
    cut_short = archive.read_bytes()[: archive.stat().st_size // 2]
    archive.unlink()
    archive.write_bytes(cut_short)
    assert host.start().text(f"/app/load-many?count={MANY}") == "2"
