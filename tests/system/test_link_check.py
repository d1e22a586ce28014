"""`hostel check` and the check at deploy: reports, loaders, settings and the cache."""

import io
import random
import zipfile

import pytest
from assembler import Builder
from mutations import mutate

from harness.archive import pack, under
from harness.fixtures import system_jar
from harness.javac import compile_sources
from support.host import wait_until, write_tree
from support.program import hostel
from support.skew import Case, build, check, errors

SKEW = Case(
    "Price",
    "M.total();",
    "public static void of(int cents) {} public static class Money {}",
    "public static void of(long cents) {} public static class Money {}",
    middle="public static void total() { L.of(1); } public static void pay(L.Money m) { new L.Money(); }",
)
PAYING = Case("Price", "M.pay(new L.Money());", SKEW.old, middle=SKEW.middle)
LIB, MID = "WEB-INF/lib/lib-2.jar", "WEB-INF/lib/mid-1.jar"


@pytest.fixture
def skewed():
    return build([SKEW])[0]


@pytest.fixture
def old_library():
    return build([SKEW])[1]


@pytest.fixture
def sound(skewed, old_library):
    return skewed | {LIB: pack(old_library)}


def check_war(host, entries):
    return check(host.write({"webapps/shop.war": pack(entries)}).base, "shop")


def kinds(report):
    return {finding["error"]: finding for finding in report["findings"]}


def test_a_finding_names_the_jars_the_path_and_the_copy_that_fits(host, skewed, old_library):
    report = check_war(host, skewed | {"WEB-INF/lib/old-1.jar": pack(old_library)})
    [error] = errors(report)
    assert (error["from"], error["from_jar"]) == ("mid.MidPrice", "mid-1.jar")
    assert (error["target"], error["target_jar"]) == ("lib.Price.of(int)", "lib-2.jar")
    assert "there is void lib.Price.of(long)" in error["message"]
    assert error["fitting_jar"] == "old-1.jar"
    assert error["path"] == [
        "app.UsePrice.run(UsePrice.java:1)",
        "mid.MidPrice.total(MidPrice.java:1)",
    ]
    duplicate = kinds(report)["DuplicateClass"]
    assert (duplicate["from_jar"], duplicate["target_jar"]) == ("old-1.jar", "lib-2.jar")
    text = hostel("check", "--base", host.base, "shop").stdout
    assert "Errors in mid-1.jar" in text and "the shadowed copy in old-1.jar" in text


def test_a_copy_of_a_superclass_fits_if_it_has_the_protected_member(host):
    base = "public static class Base { %s }"
    run = "new L.Base() { void go() { help(); } }.go();"
    war, old = build([Case("Price", run, base % "protected void help() {}", base % "")])
    [error] = errors(check_war(host, war | {"WEB-INF/lib/old-1.jar": pack(old)}))
    assert (error["error"], error["fitting_jar"]) == ("NoSuchMethodError", "old-1.jar")


def test_a_sound_app_with_identical_copies_has_no_findings(host, sound):
    assert check_war(host, sound | {"WEB-INF/lib/same.jar": sound[LIB]})["findings"] == []


def test_an_app_is_a_war_a_folder_or_a_jar(tmp_path, skewed, old_library):
    write_tree(tmp_path / "folder", skewed)
    write_tree(tmp_path, {"Shop.WAR": pack(skewed), "plain.jar": skewed[MID]})
    for app in ("folder", "Shop.WAR"):
        assert errors(check(tmp_path, tmp_path / app))[0]["error"] == "NoSuchMethodError"
    assert errors(check(tmp_path, tmp_path / "plain.jar"))[0]["target"] == "lib.Price"
    write_tree(tmp_path, {"lib/old.jar": pack(old_library)})
    assert not errors(check(tmp_path, tmp_path / "plain.jar"))


def test_what_is_not_an_app_is_refused_with_the_cause(tmp_path):
    (tmp_path / "text.war").write_text("not an archive")
    for app, cause in (("absent", "no such file"), (tmp_path / "text.war", "text.war")):
        result = hostel("check", "--base", tmp_path, app)
        assert (result.returncode, result.stdout) == (1, "") and cause in result.stderr
    assert hostel("check").returncode == 2


def test_copies_of_common_jdk_and_api_classes_are_reported(host, sound):
    host.write({"lib/shared.jar": sound[LIB]})
    bundled = {
        "WEB-INF/lib/api.jar": system_jar("tomcat10-servlet-api.jar"),
        "WEB-INF/lib/xml.jar": pack({"org/w3c/dom/Node.class": bytes(Builder("org/w3c/dom/Node"))}),
    }
    report = check_war(host, sound | bundled)
    assert not errors(report)
    assert {kind: finding["from_jar"] for kind, finding in kinds(report).items()} == {
        "ShadowedCommonClass": "lib-2.jar",
        "BundledApiClass": "api.jar",
        "BundledJdkClass": "xml.jar",
    }


def test_a_type_that_two_loaders_define_breaks_a_constraint(host):
    war, _ = build([PAYING])
    host.write({"lib/mid.jar": war.pop(MID), "lib/shared.jar": war[LIB]})
    [error] = errors(check_war(host, war))
    assert (error["error"], error["fitting_jar"]) == ("LinkageError", "shared.jar")
    assert "lib.Price$Money" in error["message"]
    assert host.start().text("/shop/Price") == "LinkageError"


def test_a_constraint_is_a_warning_while_one_loader_never_loads_the_type(host):
    pay = "public static void pay(L.Money m) {}"
    war, _ = build([Case("Price", PAYING.run, SKEW.old, middle=pay)])
    host.write({"lib/mid.jar": war.pop(MID), "lib/shared.jar": war[LIB]})
    assert kinds(check_war(host, war))["LinkageError"]["severity"] == "warning"
    assert host.start().text("/shop/Price") == "nothing"


def test_an_override_across_loaders_breaks_a_constraint(host):
    till = "public static class Till { public void take(L.Money m) {} } public static void open() { new L.Money(); }"
    run = "M.open(); new L.Money(); new M.Till() { public void take(L.Money m) {} };"
    war, _ = build([Case("Price", run, SKEW.old, middle=till)])
    host.write({"lib/mid.jar": war.pop(MID), "lib/shared.jar": war[LIB]})
    assert [error["error"] for error in errors(check_war(host, war))] == ["LinkageError"]
    assert host.start().text("/shop/Price") == "LinkageError"


@pytest.mark.parametrize(
    "error, damage",
    [
        ("UnsupportedClassVersionError", lambda data: data[:6] + b"\0\x7f" + data[8:]),
        ("ClassFormatError", lambda data: data[:-3]),
    ],
)
def test_a_class_that_cannot_be_parsed_is_predicted(host, sound, old_library, error, damage):
    damaged = {"lib/Price.class": damage(old_library["lib/Price.class"])}
    [finding] = errors(check_war(host, sound | {"WEB-INF/lib/a.jar": pack(damaged)}))
    assert (finding["error"], finding["target"]) == (error, "lib.Price")
    assert (finding["target_jar"], finding["fitting_jar"]) == ("a.jar", "lib-2.jar")
    assert host.start().text("/shop/Price") == error


def test_a_package_that_its_module_keeps_needs_a_jvm_option(host):
    war, _ = build([Case("Price", "Object o = java.nio.file.Files.class;")])
    use = "WEB-INF/classes/app/UsePrice.class"
    war[use] = war[use].replace(b"\x13java/nio/file/Files", b"\x14sun/nio/ch/SelChImpl")
    [error] = errors(check_war(host, war))
    assert "--add-exports=java.base/sun.nio.ch=ALL-UNNAMED" in error["message"]
    assert host.start().text("/shop/Price") == error["error"] == "IllegalAccessError"
    host.configure({"jvm": {"options": ["--add-exports java.base/sun.nio.ch=ALL-UNNAMED"]}})
    assert not errors(check(host.base, "shop"))


def test_entry_points_in_libraries_are_roots(host):
    source = b"""package mid; public class Hook implements jakarta.servlet.ServletRequestListener {
        public void requestInitialized(jakarta.servlet.ServletRequestEvent e) { lib.Price.of(1); } }"""
    war, old = build([SKEW])
    hook = compile_sources(
        {"Hook.java": source}, [pack(old), system_jar("tomcat10-servlet-api.jar")], 17
    )
    jars = under("WEB-INF/lib/", {"hook.jar": pack(hook), "lib-2.jar": war[LIB]})
    assert [finding["severity"] for finding in check_war(host, jars)["findings"]] == ["warning"]
    listeners = "".join(
        f"<listener><listener-class>{name}</listener-class></listener>"
        for name in ("mid.Hook", "mid.Absent")
    )
    declared = jars | {"WEB-INF/web.xml": f"<web-app>{listeners}</web-app>".encode()}
    found = {error["error"]: error["path"][0] for error in errors(check_war(host, declared))}
    assert found == {
        "NoSuchMethodError": "listener mid.Hook",
        "NoClassDefFoundError": "listener mid.Absent",
    }


@pytest.mark.parametrize(
    "pattern, accepted",
    [
        ("lib.*", True),
        ("lib.Price.of", True),
        ("NoSuchMethodError mid-*.jar", True),
        ("NoSuchFieldError mid-*.jar", False),
        ("other.*", False),
    ],
)
def test_findings_can_be_accepted(host, skewed, pattern, accepted):
    host.configure({"apps": {"shop": {"accept": [pattern]}}})
    [finding] = check_war(host, skewed)["findings"]
    assert (finding["severity"], finding["accepted"]) == ("info" if accepted else "error", accepted)


def test_a_deploy_is_checked_once_for_each_content(host, skewed, sound):
    def results():
        return {path: path.stat().st_ino for path in host.base.rglob("*.check.json")}

    host.start().deploy("shop", pack(skewed))
    wait_until(lambda: "1 error" in host.log(), "the check's result")
    first = results()
    host.deploy("shop", pack(skewed | {"index.html": b"new"}))
    wait_until(lambda: host.log().count("1 error") == 2, "the second result")
    assert results() == first and len(first) == 1
    host.deploy("shop", pack(sound))
    wait_until(lambda: len(results()) == 2, "a check of the new content")


def test_strict_refuses_an_app_with_errors_and_keeps_the_running_one(host, skewed, sound):
    host.configure({"defaults": {"check": "strict"}}).start().deploy("shop", pack(sound))
    refusal = host.admin("/api/apps/shop", "PUT", pack(skewed))
    assert 400 <= refusal.status < 500 and "lib.Price.of(int)" in refusal.text
    assert host.text("/shop/Price") == "nothing"


def classes_of(jar):
    with zipfile.ZipFile(io.BytesIO(system_jar(jar))) as archive:
        return {name: archive.read(name) for name in archive.namelist() if name.endswith(".class")}


def test_real_libraries_with_absent_optional_parts_have_no_errors(host):
    source = b"""import org.apache.felix.framework.Felix;
        public class Main { void start() throws Exception { new Felix(null).start(); } }"""
    felix = system_jar("org.apache.felix.framework.jar")
    jars = {"felix.jar": felix, "junit.jar": system_jar("junit4.jar")}
    own = compile_sources({"Main.java": source}, [felix], 17)
    report = check_war(host, under("WEB-INF/classes/", own) | under("WEB-INF/lib/", jars))
    assert errors(report) == []
    assert any(finding["target"].startswith("org.hamcrest.") for finding in report["findings"])


@pytest.mark.parametrize("seed", range(3))
def test_damaged_classes_are_reported_and_harm_nothing(tmp_path, seed):
    rng = random.Random(seed)
    classes = classes_of("junit4.jar") | classes_of("junit.jar")
    damaged = {
        name: mutate(rng, data) if rng.random() < 0.3 else data
        for name, data in sorted(classes.items())
    }
    (tmp_path / "damaged.jar").write_bytes(pack(damaged))
    found = {error["error"] for error in errors(check(tmp_path, tmp_path / "damaged.jar"))}
    assert {"ClassFormatError", "VerifyError"} <= found
