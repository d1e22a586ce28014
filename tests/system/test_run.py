"""`hostel run`, with the examples that docs/class-lifecycle.md walks through."""

import os
import re
import signal
import subprocess

import pytest

from harness.archive import pack
from harness.javac import compile_sources
from support.host import PATIENCE, write_tree
from support.program import HOSTEL, ROOT, hostel

PROGRAM = b"""
import java.io.*;
public class Program {
    static class Saved implements Serializable {}
    static class Base { static void start() {} }
    static class Derived extends Base { static void start() {} }
    static class Root {}
    public static class Leaf extends Root {}
    static class Target { static void call() {} }
    static void show(boolean flag, char letter, double ratio, String text, int[] numbers) {}
    public static void main(String[] args) throws Exception {
        switch (args[0]) {
            case "echo" -> System.out.println(args[1] + " " + new String(System.in.readAllBytes()));
            case "exit" -> System.exit(7);
            case "throw" -> throw new IllegalStateException("on purpose");
            case "outlive" -> {
                Thread main = Thread.currentThread();
                new Thread(() -> {
                    try { main.join(); } catch (InterruptedException e) { return; }
                    System.out.println(main.getName() + " " + Thread.currentThread().getContextClassLoader().getName());
                }).start();
            }
            case "wait" -> {
                Runtime.getRuntime().addShutdownHook(new Thread(() -> System.out.println("hook")));
                System.out.println("waiting");
                Thread.sleep(Long.MAX_VALUE);
            }
            case "serial" -> System.out.println(ObjectStreamClass.lookup(Saved.class).getSerialVersionUID());
            case "indirect" -> {
                Derived.start();
                Leaf.class.getConstructor().newInstance();
                Runnable reference = Target::call;
                reference.run();
            }
            default -> show(true, 'x', 0.5, "text", new int[3]);
        }
    }
}
"""


@pytest.fixture(scope="module")
def classes(tmp_path_factory):
    sources = {path.name: path.read_bytes() for path in (ROOT / "docs/examples").glob("*.java")}
    folder = tmp_path_factory.mktemp("classes")
    write_tree(folder, compile_sources(sources | {"Program.java": PROGRAM}, [], 17))
    return folder


@pytest.fixture
def environment(jdk_home):
    return os.environ | {"JAVA_HOME": str(jdk_home), "LC_ALL": "C.UTF-8"}


@pytest.fixture
def run(classes, environment):
    def run(*words, status=0, **options):
        result = hostel("run", "--classpath", classes, *words, env=environment, **options)
        assert result.returncode == status, result.stderr
        return result

    return run


def events(result, kind):
    return re.findall(rf"^\[{kind}\] +(.*)$", result.stderr, re.MULTILINE)


def triggers(result):
    return [line.partition(" at ")[0] for line in events(result, "init")]


def test_arguments_and_input_reach_the_program(run):
    assert run("Program", "echo", "--grüße", input="typed").stdout == "--grüße typed\n"


def test_the_exit_status_is_the_programs(run):
    run("Program", "exit", status=7)
    thrown = run("Program", "throw", status=1).stderr
    assert 'Exception in thread "main" java.lang.IllegalStateException: on purpose' in thrown
    assert "Could not find or load main class Nobody" in run("Nobody", status=1).stderr


def test_other_threads_outlive_main(run):
    assert run("Program", "outlive").stdout == "main app\n"


def test_a_signal_runs_the_shutdown_hooks(classes, environment):
    command = [HOSTEL, "run", "--classpath", classes, "Program", "wait"]
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as process:
        try:
            assert process.stdout.readline() == "waiting\n"
            process.terminate()
            assert process.communicate(timeout=PATIENCE)[0] == "hook\n"
        finally:
            process.kill()
    assert process.returncode == 128 + signal.SIGTERM


def test_a_wildcard_takes_every_jar_of_a_folder(classes, tmp_path):
    write_tree(tmp_path, {"sum.jar": pack({"Sum.class": (classes / "Sum.class").read_bytes()})})
    assert hostel("run", "--classpath", tmp_path / "*", "Sum", "4").stdout == "10\n"


def test_each_trigger_is_named_and_other_uses_initialise_nothing(run, classes):
    result = run("--trace", "Triggers")
    assert triggers(result) == [
        "Triggers: main class",
        "Made: new",
        "Read: static field count",
        "Called: static call call",
        "Reflected: reflection",
        "Parent: subclass Child",
        "WithDefault: default method, for Child",
        "Child: new",
        "Handled: method handle",
        "Ancestor: static field inherited",
    ]
    loaded = [line.split()[0] for line in events(result, "load")]
    assert {"Plain", "Element", "Literal", "OnlyLoaded", "Heir"} <= set(loaded)
    assert "Constant" not in loaded
    assert [line for line in result.stderr.splitlines() if " Made" in line] == [
        f"[load]   Made by app from file:{classes}/",
        "[link]   Made",
        "[init]   Made: new at Triggers.main line 7",
    ]


def test_a_superclass_is_initialised_for_its_subclass_by_any_route(run):
    assert triggers(run("--trace", "Program", "indirect"))[1:] == [
        "Program$Base: subclass Program$Derived",
        "Program$Derived: static call start",
        "Program$Root: subclass Program$Leaf",
        "Program$Leaf: reflection",
        "Program$Target: method handle",
    ]


def test_tracing_leaves_serial_version_numbers_alone(run):
    assert run("--trace", "Program", "serial").stdout == run("Program", "serial").stdout


def test_the_singleton_is_made_before_b_is_zeroed(run):
    result = run("--trace", "--step", "Singleton.<clinit>", "Singleton")
    assert result.stdout == "a=1 b=0\n"
    steps = [line.split()[1] for line in events(result, "step")]
    assert steps == ["new", "dup", "invokespecial", "putstatic", "iconst_0", "putstatic", "return"]


def test_own_loaders_make_distinct_types_and_are_unloaded(run):
    result = run("--trace", "Loaders")
    assert result.stdout.splitlines() == [
        "same name: true",
        "same type: false",
        "Prohibited package name: java.lang",
    ]
    assert "Loaders$Plugin by second from bytes in memory" in events(result, "load")
    assert set(events(result, "unload")) == {
        f"Loaders${name} of {loader}"
        for name in ("Part", "Plugin")
        for loader in ("first", "second")
    }


def test_classes_come_from_a_url_and_from_generated_bytes(run):
    result = run("--trace", "Sources")
    assert result.stdout == "Sources$Remote\nGenerated\n"
    assert "Sources$Remote by web from http://127.0.0.1:" in result.stderr
    assert "Generated" in events(result, "link")


def test_stepping_follows_the_loop_with_values_and_types(run):
    result = run("--step", "Sum.upTo", "Sum", "2")
    assert result.stdout == "3\n" and not events(result, "load")
    additions = [" ".join(line.split()[1:]) for line in events(result, "step") if "ladd" in line]
    assert additions == [
        "ladd locals [last=2, total=0, i=1] stack [long, long]",
        "ladd locals [last=2, total=1, i=2] stack [long, long]",
    ]
    shown = run("--step", "Program.show", "Program", "values").stderr
    assert """[flag=true, letter='x', ratio=0.5, text="text", numbers=int[3]]""" in shown


def test_a_step_that_names_nothing_is_explained(run):
    assert "nothing was stepped" in run("--step", "Sum.absent", "Sum", "1").stderr
    run("--step", "Sum", "Sum", status=2)


def test_the_walk_through_prints_what_it_shows(tmp_path):
    (tmp_path / "build").mkdir()
    (tmp_path / "build/hostel").symlink_to(HOSTEL)
    (tmp_path / "docs").symlink_to(ROOT / "docs")
    page = (ROOT / "docs/class-lifecycle.md").read_text()
    blocks = re.findall(r"^```(sh)?\n(.*?)^```$", page, re.MULTILINE | re.DOTALL)
    script = "".join(text for language, text in blocks if language)
    script = re.sub(r"(.*) +# exits with 1", r"\1 && exit 9", script)
    result = subprocess.run(
        ["bash", "-ec", script], cwd=tmp_path, capture_output=True, text=True, check=False
    )
    assert result.returncode == 0, result.stderr
    printed = result.stdout + result.stderr
    for line in "".join(text for language, text in blocks if not language).splitlines():
        assert re.split(r"/\.\.\.|:\d+/", line)[0] in printed
