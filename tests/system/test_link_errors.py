"""Each error that the link check predicts is one that HotSpot throws, and sound code has none."""

import os

import pytest

from harness.archive import pack
from support.host import Host
from support.program import installed_jdks
from support.skew import Case, build, check

NO_CLASS, NO_METHOD, NO_FIELD = "NoClassDefFoundError", "NoSuchMethodError", "NoSuchFieldError"
CHANGE, ACCESS = "IncompatibleClassChangeError", "IllegalAccessError"
ABSTRACT = "AbstractMethodError"

F = "public static void f() {}"
CLASS = "public static class C { public void m() {} }"
INTERFACE = "public interface C { void m(); }"
BASE = "public static class C {}"
DEFAULTS = "public interface A { default void m() {} } public interface B {%s}"
PROBE = """static boolean has(String name) {
    try { Class.forName(name); return true; } catch (ClassNotFoundException e) { return false; } }"""
SINGLE = "public interface I { void a(); } public static void f(I i) {}"
TASK = "public static class P implements Runnable { public void run() { L.f(); } }"

# fmt: off
BROKEN = [
    Case("Absent", "gone.Gone.call();", error=NO_CLASS, target="gone.Gone"),
    Case("Element", "Object o = new gone.Gone[1][1];", error=NO_CLASS, target="gone.Gone"),
    Case("Caught", "try { L.f(); } catch (gone.Gone.Problem p) {}", F, error=NO_CLASS, target="Problem"),
    Case("Supertype", "new L.C();", "public static class C extends gone.Gone {}", error=NO_CLASS, target="gone.Gone"),
    Case("Transitive", "M.g();", middle="public static void g() { gone.Gone.call(); }", error=NO_CLASS, target="gone.Gone"),
    Case("SiteType", "java.util.function.Consumer<gone.Gone> c = Object::toString;", error=NO_CLASS, target="gone.Gone"),
    Case("Method", "L.f();", F, "", error=NO_METHOD, target="lib.Method.f()"),
    Case("Result", "L.f();", F, "public static int f() { return 1; }", error=NO_METHOD, target="f()"),
    Case("Constructor", "new L.C();", BASE, "public static class C { public C(int i) {} }", error=NO_METHOD, target="<init>"),
    Case("Handle", "Runnable r = L::f;", F, "", error=NO_METHOD, target="f()"),
    Case("Field", "int i = L.n;", "public static int n;", "public static long n;", error=NO_FIELD, target="lib.Field.n"),
    Case("NowInstance", "L.f();", F, "public void f() {}", error=CHANGE, target="f()"),
    Case("NowStatic", "int i = new L().n;", "public int n;", "public static int n;", error=CHANGE, target=".n"),
    Case("NowInterface", "L.get().m();", CLASS + "public static C get() { return new C(); }", INTERFACE + "public static C get() { return () -> {}; }", error=CHANGE, target="m()"),
    Case("NowClass", "L.get().m();", INTERFACE + "public static C get() { return () -> {}; }", CLASS + "public static C get() { return new C(); }", error=CHANGE, target="m()"),
    Case("ExtendsInterface", "new L.C() {};", BASE, "public interface C {}", error=CHANGE, target="$C"),
    Case("ExtendsFinal", "new L.C() {};", BASE, "public static final class C {}", error=CHANGE, target="$C"),
    Case("Private", "L.f();", F, "private static void f() {}", error=ACCESS, target="f()"),
    Case("Protected", "L.f();", F, "protected static void f() {}", error=ACCESS, target="f()"),
    Case("Hidden", "Object o = L.C.class;", BASE, "static class C {}", error=ACCESS, target="$C"),
    Case("Final", "L.n = 1;", "public static int n;", "public static final int n = 0;", error=ACCESS, target=".n"),
    Case("NowAbstract", "new L.C();", BASE, "public abstract static class C {}", error="InstantiationError", target="$C"),
    Case("Unimplemented", "L.f(new L.I() {});", "public interface I {} public static void f(I i) {}", "public interface I { void m(); } public static void f(I i) { i.m(); }", error=ABSTRACT, target="m()"),
    Case("SuperAbstract", "new L.C() { public void m() { super.m(); } }.m();", CLASS, "public abstract static class C { public abstract void m(); }", error=ABSTRACT, target="m()"),
    Case("Unrelated", "L.f(new L.D());", BASE + "public static class D extends C {} public static void f(C c) {}", BASE + "public static class D {} public static void f(C c) {}", error="VerifyError", target="UseUnrelated"),
    Case("LambdaLacks", "L.f(() -> {});", SINGLE, "public interface I { void a(); void b(); } public static void f(I i) { i.b(); }", error=ABSTRACT, target="b()"),
    Case("LambdaOutdated", "L.f(() -> {});", SINGLE, "public interface J { void a(int n); } public interface I extends J {} public static void f(I i) { i.a(1); }", error=ABSTRACT, target="a(int)"),
    Case("LambdaOfClass", "L.f(() -> {});", SINGLE, "public abstract static class I {} public static void f(I i) {}", error="BootstrapMethodError", target="$I"),
    # Ways to a conflict that must not hide it.
    Case("Branches", "M.g(1);", F, "", middle="public static void g(int i) { if (i > 0) h(i); } static void h(int i) { while (i-- > 0) L.f(); }", error=NO_METHOD),
    Case("Dispatch", "M.make().go();", F, "", middle="public interface I { void go(); } public static I make() { return new I() { public void go() { L.f(); } }; }", error=NO_METHOD),
    Case("Callback", "M.task().run();", F, "", middle="public static Runnable task() { return () -> L.f(); }", error=NO_METHOD),
    Case("Initializer", "int i = M.n;", F, "", middle="public static int n; static { L.f(); }", error=NO_METHOD),
    Case("CatchesException", "try { L.f(); } catch (Exception e) {}", F, "", error=NO_METHOD),
    Case("CatchesOther", "try { L.f(); } catch (NoClassDefFoundError e) {}", F, "", error=NO_METHOD),
    Case("Resources", "try (var in = new java.io.StringReader(\"\")) { L.f(); } finally { System.nanoTime(); }", F, "", error=NO_METHOD),
    Case("ThrowsErrorsOn", "try { L.f(); } catch (Throwable t) { if (t instanceof Error) throw (Error) t; }", F, "", error=NO_METHOD),
    Case("Rethrown", "try { L.f(); } catch (LinkageError e) { System.nanoTime(); throw e; }", F, "", error=NO_METHOD),
    Case("AlsoUnguarded", "try { M.g(); } catch (LinkageError e) {} M.g();", F, "", middle="public static void g() { L.f(); }", error=NO_METHOD),
    Case("DriverLoaded", "try { Class.forName(\"java.sql.Driver\"); } catch (ClassNotFoundException e) { return; } L.f();", F, "", error=NO_METHOD),
    Case("Lazy", "M.g();", F, "", middle="static boolean done; public static void g() { if (!done) L.f(); done = true; }", error=NO_METHOD),
    Case("Recursion", "a(1);", F, "", app="static void a(int i) { if (i > 0) a(i - 1); else L.f(); }", error=NO_METHOD),
    Case("Bridge", "Comparable<M> c = new M.C(); c.compareTo(null);", F, "", middle="public static class C implements Comparable<M> { public int compareTo(M m) { L.f(); return 0; } }", error=NO_METHOD),
    Case("FlagIsOn", "M.g();", F, "", middle=PROBE + "static final boolean ON = has(\"java.sql.Driver\") && !has(\"gone.Gone\"); public static void g() { if (ON) L.f(); }", error=NO_METHOD),
    Case("ProbeSucceeds", "if (has(\"java.sql.Driver\")) L.f();", F, "", app=PROBE, error=NO_METHOD),
    Case("Fallback", "if (has(\"gone.Gone\")) return; L.f();", F, "", app=PROBE, error=NO_METHOD),
    Case("FallbackHandler", "try { Class.forName(\"gone.Gone\"); } catch (ClassNotFoundException e) { L.f(); }", F, "", error=NO_METHOD),
    Case("MemberFound", "String.class.getMethod(\"length\"); L.f();", F, "", error=NO_METHOD),
    Case("OtherString", "System.getProperty(\"a\"); Object.class.getConstructor(); L.f();", F, "", error=NO_METHOD),
    Case("ForName", "Class.forName(\"mid.MidForName\");", middle="static { gone.Gone.call(); }", error=NO_CLASS),
    Case("ByName", "M.g();", F, "", middle=TASK + "public static void g() throws Exception { ((Runnable) Class.forName(\"mid.MidByName$P\").getConstructor().newInstance()).run(); }", error=NO_METHOD),
    Case("Injected", "((M.I) M.make(\"$P\")).go();", F, "", middle="public interface I { void go(); void stop(); } public static class P implements I { public void go() { L.f(); } public void stop() {} } public static Object make(String name) throws Exception { return Class.forName(M.class.getName() + name).getConstructor().newInstance(); }", error=NO_METHOD),
]

SOUND = [
    Case("MovedUp", "new L.C().m();", CLASS, "public interface I { default void m() {} } public static class C implements I {}"),
    Case("FieldMovedUp", "Object o = L.C.N;", "public static class C { public static Object N; }", "public interface I { Object N = 1; } public static class C implements I {}"),
    Case("Arrays", "new int[1].clone(); new L[1][1].clone();"),
    Case("Polymorphic", "int i = (int) java.lang.invoke.MethodHandles.identity(int.class).invokeExact(1);"),
    Case("Nestmates", "new In().m();", app="static class In { private In() {} private void m() {} }"),
    Case("ProtectedInSubclass", "new L.C() { void go() { m(); } }.go();", "public static class C { protected void m() {} }"),
    Case("Records", "String s = new R(1) + \"\" + java.util.List.of().toString();", app="record R(int i) {}"),
    Case("NeverCalled", "M.g();", F, "", middle="public static void g() {} public static void h() { L.f(); gone.Gone.call(); }"),
    Case("NeverMade", "M.make().go();", F, "", middle="public interface I { void go(); } static class Bad implements I { public void go() { L.f(); } } public static I make() { return () -> {}; }"),
    Case("GapNeverCalled", "new L.I() {};", "public interface I {}", "public interface I { void m(); }"),
    Case("Handled", "try { gone.Gone.call(); } catch (NoClassDefFoundError e) {}"),
    Case("HandledAbove", "try { M.g(); } catch (Throwable t) {}", F, "", middle="public static void g() { h(); } static void h() { L.f(); }"),
    Case("HandledHelper", "try { Helper.use(); } catch (LinkageError e) {}", app="static class Helper { static void use() { gone.Gone.call(); } }"),
    Case("HandledLambda", "attempt(() -> gone.Gone.call());", app="static void attempt(Runnable r) { try { r.run(); } catch (LinkageError e) {} }"),
    Case("HandledMaking", "M.pick().go();", middle="public interface I { void go(); } static class Rich implements I { Rich() { gone.Gone.call(); } public void go() { gone.Gone.call(); } } public static I pick() { try { return new Rich(); } catch (NoClassDefFoundError e) { return () -> {}; } }"),
    Case("Probed", "try { Class.forName(\"gone.Gone\"); gone.Gone.call(); } catch (ClassNotFoundException e) {}"),
    Case("ProbedEarlier", "try { Class.forName(\"gone.Gone\"); } catch (ClassNotFoundException e) { return; } gone.Gone.call();"),
    Case("ProbeCall", "if (!has(\"gone.Gone\")) return; gone.Gone.call();", app=PROBE),
    Case("ProbeLocal", "boolean ok; try { Class.forName(\"gone.Gone\"); ok = true; } catch (ClassNotFoundException e) { ok = false; } if (ok) gone.Gone.call();"),
    Case("Flag", "M.g();", F, "", middle=PROBE + "static final boolean NEW = has(\"gone.Gone\"); public static void g() { if (NEW) L.f(); }"),
    Case("InstanceFlag", "new M().g();", F, "", middle=PROBE + "boolean rich = has(\"gone.Gone\"); public void g() { if (rich) L.f(); }"),
    Case("CastOfNull", "Object none = null; Object o = (gone.Gone) none;"),
    Case("Setting", "M.g(\"plain\");", middle="public static void g(String mode) { if (mode.equals(\"rich\")) gone.Gone.call(); }"),
    Case("LambdaNeverAsked", "L.f(() -> {});", SINGLE, "public interface I { void a(); void b(); } public static void f(I i) { i.a(); }"),
    Case("LambdaSupplied", "L.f(() -> {});", SINGLE, "public interface J { void b(); } public interface I extends J { void a(); default void b() {} String toString(); } public static void f(I i) { ((J) i).b(); i.toString(); }"),
    Case("OldWay", "M.g();", F, "", middle=PROBE + "static final boolean NEW = has(\"java.sql.Driver\"); public static void g() { if (!NEW) L.f(); }"),
    Case("Inverted", "if (missing(\"java.sql.Driver\")) L.f();", F, "", app=PROBE + "static boolean missing(String name) { return !has(name); }"),
    Case("MemberProbed", "try { L.class.getMethod(\"f\"); L.f(); } catch (NoSuchMethodException e) {}", F, "public static void f(int i) {}"),
    Case("Versioned", "M.g();", F + "public static int version() { return 3; }", "public static int version() { return 2; }", middle="public static void g() { if (L.version() >= 3) L.f(); }"),
]

CONFLICTING = Case("Defaults", "new C().m();", DEFAULTS % "", DEFAULTS % "default void m() {}", app="static class C implements L.A, L.B {}")
# fmt: on


@pytest.fixture(scope="module", params=installed_jdks().items(), ids=lambda item: f"jdk{item[0]}")
def served(request, tmp_path_factory):
    """A host that serves every case, and the check's report on the same JDK."""
    war, _ = build([*BROKEN, *SOUND, CONFLICTING])
    home = {"JAVA_HOME": str(request.param[1])}
    with Host(tmp_path_factory.mktemp("skew")) as host:
        host.environment |= home
        host.write({"webapps/skew.war": pack(war)}).start()
        yield host, check(host.base, "skew", env=os.environ | home)


def predicted(case, report):
    return [finding for finding in case.findings(report) if finding["severity"] == "error"]


@pytest.mark.parametrize("case", BROKEN, ids=lambda case: case.name)
def test_hotspot_throws_the_predicted_error(served, case):
    host, report = served
    assert host.text(f"/skew/{case.name}") == case.error
    findings = predicted(case, report)
    assert any(f["error"] == case.error and case.target in f["target"] for f in findings), findings


@pytest.mark.parametrize("case", SOUND, ids=lambda case: case.name)
def test_code_that_runs_has_no_error(served, case):
    host, report = served
    assert host.text(f"/skew/{case.name}") == "nothing"
    assert predicted(case, report) == []


def test_conflicting_default_methods_are_an_incompatible_change(served):
    host, report = served
    # Some releases throw its subclass, against JVMS 6.5.
    assert host.text("/skew/Defaults") in (CHANGE, ABSTRACT)
    assert [finding["error"] for finding in predicted(CONFLICTING, report)] == [CHANGE]
