"""`hostel verify` and `hostel inspect` as commands."""

import io
import json
import os
import subprocess
import zipfile
from pathlib import Path

import pytest
from assembler import ABSTRACT, FINAL, INTERFACE, PUBLIC, STATIC, Builder
from classfile import u2

from support.program import hostel


def broken(name):
    return Builder(name).method("fconst_0, ireturn", "()I")


def archive(entries):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as jar:
        for name, content in entries.items():
            jar.writestr(name, bytes(content))
    return buffer.getvalue()


@pytest.fixture
def write(tmp_path, monkeypatch):
    """Writes a file under the current folder, which is the test's own, and returns its name."""
    monkeypatch.chdir(tmp_path)

    def write(name, content):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(archive(content) if type(content) is dict else bytes(content))
        return name

    return write


def verify(*arguments, **options):
    done = hostel("verify", "--json", *arguments, **options)
    report = json.loads(done.stdout)
    assert done.returncode == bool(report["rejected"]), done.stderr
    return report


def passes(count):
    return {"classes": count, "rejected": [], "undecided": []}


def test_a_rejection_gives_source_class_stage_error_and_message(write):
    message = "int a.B.m() at offset 1 (ireturn): expected int on the stack, found float"
    fault = {"source": "./B.class", "class": "a.B", "stage": "bytecode", "error": "VerifyError"}
    path = write("./B.class", broken("a/B"))
    assert verify(path) == passes(1) | {"rejected": [fault | {"message": message}]}
    assert hostel("verify", path).stdout.splitlines() == [
        path,
        f"  VerifyError in the bytecode stage: {message}",
        "1 class, 1 rejected, 0 undecided",
    ]


def test_each_stage_has_its_name(write):
    paths = write("1.class", b""), write("2.class", Builder(extends="java/lang/String"))
    assert [fault["stage"] for fault in verify(*paths)["rejected"]] == ["format", "metadata"]


def test_loose_files_do_not_see_each_other(write):
    paths = write("B.class", Builder("B", extends="A")), write("A.class", Builder("A"))
    [undecided] = verify(*paths)["undecided"]
    assert (undecided["class"], undecided["needs"]) == ("B", "A")
    assert "A, for B" in hostel("verify", *paths).stdout
    assert verify("--classpath", ".", *paths) == passes(2)


def test_a_loose_file_takes_the_place_of_its_namesake_on_the_class_path(write):
    jar = write("lib.jar", {"A.class": Builder("A", flags=0), "B.class": Builder("B", extends="A")})
    upcast = ("aload_0, areturn", "(LB;)LA;")
    paths = [
        write("1.class", Builder("A", flags=0).method(*upcast)),
        write("2.class", Builder("A", flags=FINAL).method(*upcast)),
        write("3.class", Builder("A", extends="B")),
    ]
    rejected = verify("--classpath", jar, *paths)["rejected"]
    assert {fault["source"]: fault["error"] for fault in rejected} == {
        "2.class": "IncompatibleClassChangeError",
        "3.class": "ClassCircularityError",
    }


def test_a_loose_file_fails_with_its_supertype_as_in_hotspot(write):
    jar = write("lib.jar", {"A.class": broken("A")})
    [fault] = verify("--classpath", jar, write("B.class", Builder("B", extends="A")))["rejected"]
    assert fault["message"].startswith("in a supertype: int A.m() at offset 1")


def test_a_sure_fault_beats_an_absent_class(write):
    builder = Builder().method("aload_0, athrow", "(Lno/Such;)V", name="first")
    assert verify(write("1.class", builder))["undecided"][0]["needs"] == "no.Such"
    assert verify(write("2.class", builder.method("nop")))["rejected"][0]["error"] == "VerifyError"


def test_a_war_packed_or_not_sees_its_jars_and_the_servlet_api(write):
    base = Builder("Base", extends="jakarta/servlet/http/HttpServlet")
    entries = {
        "WEB-INF/classes/a/Shop.class": Builder("a/Shop", extends="Base"),
        "WEB-INF/lib/x.jar": archive({"Base.class": base, "b/Bad.class": broken("b/Bad")}),
    }
    for name, content in entries.items():
        write(f"shop/{name}", content)
    for source in write("shop.war", entries), "shop":
        report = verify(source)
        [fault] = report["rejected"]
        assert (report["classes"], report["undecided"]) == (3, [])
        assert (fault["source"], fault["entry"]) == (source, "WEB-INF/lib/x.jar!/b/Bad.class")


def test_other_jars_help_a_class_to_pass_but_never_make_it_fail(write):
    app = write("lib/app.jar", {"B.class": Builder("B", extends="A")})
    write("lib/base.JAR", {"A.class": Builder("A")})
    assert verify("lib") == passes(2)
    report = verify(app, write("unrelated.jar", {"A.class": Builder("A", flags=PUBLIC | FINAL)}))
    assert not report["rejected"] and report["undecided"][0]["needs"] == "A"


def test_a_damaged_jar_is_reported_and_the_rest_is_judged(write):
    report = verify(write("bad.jar", b"PK no more"), write("good.jar", {"T.class": Builder()}))
    assert report["classes"] == 1
    assert [fault["source"] for fault in report["rejected"]] == ["bad.jar"]


def test_wrong_usage_and_missing_paths():
    assert hostel("verify").returncode == hostel("inspect").returncode == 2
    for command in "verify", "inspect":
        done = hostel(command, "no/such.class")
        assert done.returncode == 1 and "no/such.class" in done.stderr


def test_hostile_names_stay_text(write):
    path = write("\x1b[2J\udcff.class", broken("a\x1b\n"))
    assert verify(path)["rejected"][0]["class"] == "a\ufffd\ufffd"
    assert "\x1b" not in hostel("verify", path).stdout + hostel("inspect", path).stdout


def test_no_installed_jar_is_rejected():
    names = ["tomcat*.jar", "lucene*.jar", "junit*.jar", "eclipse-jdt-core.jar"]
    report = verify(*(jar for name in names for jar in Path("/usr/share/java").glob(name)))
    assert report["classes"] > 10000 and report["rejected"] == []


def test_the_jdk_verifies_as_plain_files(jdk_home, tmp_path):
    jimage = [jdk_home / "bin" / "jimage", "extract", "--dir", tmp_path]
    wanted = "regex:/(java.sql|java.logging|java.base/java/lang)/.*"
    subprocess.run([*jimage, "--include", wanted, jdk_home / "lib" / "modules"], check=True)
    report = verify(tmp_path, env=os.environ | {"JAVA_HOME": str(jdk_home)})
    assert report == passes(report["classes"]) and report["classes"] > 500


def test_a_hierarchy_past_the_limit_is_refused_without_recursion(write):
    chain = {f"C{n}.class": Builder(f"C{n}", extends=f"C{n + 1}") for n in range(30000)}
    jar = write("chain.jar", chain | {"C30000.class": Builder("C30000")})
    paths = [write(f"{n}.class", Builder(extends=f"C{n}")) for n in (0, 28002)]
    [fault] = verify("--classpath", jar, *paths)["rejected"]
    assert fault["source"] == "0.class" and "more than 2000 levels" in fault["message"]


def test_interfaces_that_fan_out_are_each_loaded_once(write):
    layers = {}
    for n in range(60):
        above = [f"{side}{n + 1}" for side in "AB"] if n < 59 else []
        for side in "AB":
            flags = INTERFACE | ABSTRACT
            layers[f"{side}{n}.class"] = Builder(f"{side}{n}", implements=above, flags=flags)
    assert verify(write("layers.jar", layers)) == passes(120)


@pytest.mark.parametrize("version", [49, 52])
def test_code_made_to_exhaust_the_verifier_is_refused(write, version):
    last_local = b"\x03\xc4\x36\xff\xfe"
    flips = b"\x03\x3b\x0b\x43" * 15000  # an int, then a float, into local 0
    code = last_local + flips + b"\xb1\xbf"
    handlers = [[5, len(code) - 2, len(code) - 1, 0]] * 60000
    frames = u2(1) + b"\xf7" + u2(len(code) - 1) + b"\7" + u2(6)
    builder = Builder(version=version)
    builder.class_named("java/lang/Throwable")
    builder.method(code, max_locals=65535, handlers=handlers, frames=frames)
    assert "too complex" in verify(write("T.class", builder))["rejected"][0]["message"]


def test_inspect_shows_constants_prepared_statics_and_frames(write):
    builder = Builder("a/B", version=49).field("count", "J", STATIC).field("own", "I")
    for name, descriptor, tag, value in [
        ("BYTE", "B", 3, u2(0, 0x1FF)),
        ("TENTH", "F", 4, bytes.fromhex("3dcccccd")),
        ("TEXT", "Ljava/lang/String;", 8, u2(builder.text("hi\n"))),
    ]:
        builder.field(name, descriptor, STATIC)
        builder.attribute("ConstantValue", u2(builder.add(tag, value)), builder.fields[-1])
    builder.method("jsr s, lload_0, lreturn, s: astore_2, ret 2, nop", "(J)J")
    write("classes/a/B.class", builder)
    done = hostel("inspect", "--classpath", "classes", "a.B")
    assert done.returncode == 0
    assert hostel("inspect", "a.B", cwd="classes").stdout == done.stdout
    assert {
        "public class a.B extends java.lang.Object",
        "#2 Class a.B",
        "static long count = 0L (zero value)",
        "static byte BYTE = -1 (ConstantValue)",
        "static float TENTH = 0.1f (ConstantValue)",
        'static java.lang.String TEXT = "hi\\n" (ConstantValue)',
        "int own",
        "static long m(long)",
        "5 astore_2 locals [long, -] stack [return address of subroutine 5]",
        "4 lreturn locals [long, -, return address of subroutine 5] stack [long]",
        "8 nop never reached",
    } <= {" ".join(line.split()) for line in done.stdout.splitlines()}


def test_inspect_shows_a_class_that_cannot_load_or_verify(write):
    builder = Builder(extends="no/Such").method("aload_0, areturn", "(LT;)Ljava/lang/Thread;")
    done = hostel("inspect", write("T.class", builder))
    assert done.returncode == 0
    assert "stack [T]" in done.stdout and "no.Such was not found" in done.stdout
    done = hostel("inspect", write("B.class", broken("B")))
    assert done.returncode == 1
    assert "stack [float]" in done.stdout and "expected int on the stack" in done.stdout
