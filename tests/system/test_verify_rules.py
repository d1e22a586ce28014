"""One class for each rule: hostel must name the fault, and HotSpot must throw the same error."""

import compare
import pytest
import seeds
from assembler import ABSTRACT, FINAL, INTERFACE, NATIVE, PUBLIC, STATIC, Builder
from classfile import JSR, RET, ClassFile, u2

from support.program import HOSTEL

INIT = "invokespecial java/lang/Object <init> ()V"
SUBROUTINE = "jsr s, return, s: astore_0, ret 0"
BRANCH = "iconst_0, ifeq end, end: return"
AS_RUNNABLE = ("aload_0, areturn", "([I)Ljava/lang/Runnable;")
COMPARES_NEW = "new T, dup, if_acmpeq end, end: return"


def old(**options):
    return Builder(version=49, **options)


def constructor(builder, source, **options):
    return builder.method(source, name="<init>", flags=0, **options)


def with_inner_classes(*rows):
    builder = Builder()
    index = {name: builder.class_named(name) for name in "AB"}
    body = b"".join(u2(index[inner], index[outer], 0, 0) for inner, outer in rows)
    return builder.attribute("InnerClasses", u2(len(rows)) + body)


# The class, and how hostel's verdict begins and ends. "ok" is the whole of a verdict.
CASES = [
    (Builder(version=44), "UnsupportedClassVersionError", "44.0 is older than any Java"),
    (Builder().field("a.b", "I"), "ClassFormatError", 'illegal field name "a.b" in constant #5'),
    (Builder().field("a-b", "I"), "ok", ""),
    (Builder(version=48).field("a-b", "I"), "ClassFormatError", '"a-b" in constant #5'),
    (Builder(version=47).field(b"\xc1\xa1", "I"), "ok", ""),
    (Builder(version=48).field(b"\xc1\xa1", "I"), "ClassFormatError", "not modified UTF-8"),
    (Builder().field("a", "[" * 255 + "I"), "ok", ""),
    (Builder().field("a", "[" * 256 + "I"), "ClassFormatError", "in constant #6"),
    (Builder().field("a", "I").field("a", "I"), "ClassFormatError", "T.a: it is declared twice"),
    (Builder().method(None), "ClassFormatError", "is neither native nor abstract"),
    (Builder().method(None, f"({'J' * 127}I)V", flags=NATIVE), "ClassFormatError", "255 slots"),
    (Builder(flags=FINAL | ABSTRACT), "ClassFormatError", "0x0010 does not go with the rest"),
    (old(flags=INTERFACE), "ok", ""),
    (Builder(flags=INTERFACE), "ClassFormatError", "0x0400 must be set"),
    (Builder().attribute("NestHost", b"?"), "ok", ""),
    (Builder(version=55).attribute("NestHost", b"?"), "ClassFormatError", "small for its content"),
    (with_inner_classes("AB", "AB"), "ClassFormatError", "repeats the row of class #6"),
    (with_inner_classes("AB", "BA", "AB"), "ok", ""),
    (Builder(extends="java/lang/String"), "IncompatibleClassChangeError", "which is final"),
    (Builder(extends="java/util/List"), "IncompatibleClassChangeError", "which is an interface"),
    (Builder(implements=["java/lang/Thread"]), "IncompatibleClassChangeError", "not an interface"),
    (Builder(implements=["java/lang/constant/ClassDesc"]), "Incompatible", "does not permit it"),
    (Builder(extends="java/util/AbstractList$Itr"), "IllegalAccessError", "loader or module"),
    (Builder(implements=["sun/nio/ch/Interruptible"]), "IllegalAccessError", "does not export"),
    (Builder(extends="T"), "ClassCircularityError", "T is its own supertype"),
    (Builder(extends="no/Such"), "NoClassDefFoundError", "no.Such was not found"),
    (Builder("java/lang/Mine"), "SecurityException", "only the JDK may define"),
    (Builder().method("return", name="notify", flags=PUBLIC), "Incompatible", "Object.notify()"),
    (Builder().method("return", name="notify", flags=STATIC), "ok", ""),
    (
        Builder().method("iconst_1, aload_0, iadd, ireturn", "(Ljava/lang/String;)I"),
        "VerifyError int T.m(java.lang.String) at offset 2 (iadd): ",
        "expected int on the stack, found java.lang.String",
    ),
    (Builder().method("lconst_0, pop, return"), "VerifyError", "one slot on the stack, found long"),
    (
        Builder().method("iconst_0, istore_1, lload_0, lreturn", "(J)J"),
        "VerifyError",
        "expected long in local 0, found no usable value",
    ),
    (Builder().method("nop"), "VerifyError", "execution runs off the end of the code"),
    (constructor(Builder(), "return"), "VerifyError", "before it has called super() or this()"),
    (
        constructor(
            Builder().field("a", "I"), f"aload_0, dup, iconst_0, putfield T a I, {INIT}, return"
        ),
        "ok",
        "",
    ),
    (
        Builder().method("ldc_w T, invokevirtual java/lang/Object finalize ()V, return"),
        "VerifyError",
        "protected void java.lang.Object.finalize(), found java.lang.Class",
    ),
    (
        Builder().method("aload_0, areturn", "(Lno/Such;)Ljava/lang/Thread;"),
        "NoClassDefFoundError",
        "needs no.Such: no.Such was not found",
    ),
    (Builder().method("aload_0, areturn", "(Lno/Such;)Ljava/lang/Runnable;"), "ok", ""),
    # Version 50 falls back on inference, unless its StackMapTable cannot even be read.
    (Builder(version=51).method(BRANCH), "VerifyError", "no frame for its target, offset 4"),
    (Builder(version=50).method(BRANCH), "ok", ""),
    (Builder(version=50).method(BRANCH, frames=u2(1) + b"\2"), "ok", ""),
    (Builder(version=50).method(BRANCH, frames=u2(1)), "ClassFormatError", "is truncated"),
    (Builder(version=50).method(BRANCH, frames=u2(1) + b"\xfd\0\4\x08\0\0\1"), "ok", ""),
    (
        Builder(version=50).method(BRANCH, frames=u2(1) + b"\xfd\0\4\x08\0\0\x09"),
        "ClassFormatError",
        "an unknown kind of type",
    ),
    (Builder(version=50).method(SUBROUTINE), "ok", ""),
    (Builder(version=51).method(SUBROUTINE), "VerifyError", "from class-file version 51"),
    # Where the two verifiers differ.
    (old().method(*AS_RUNNABLE), "ok", ""),
    (Builder().method(*AS_RUNNABLE), "VerifyError", "Runnable on the stack, found int[]"),
    (old().method(COMPARES_NEW), "VerifyError", "found uninitialized T from 0"),
    (Builder().method(COMPARES_NEW, frames=u2(1) + b"\7"), "ok", ""),
    (
        old().method("jsr s, jsr t, jsr s, t: return, s: astore_0, ret 0"),
        "LinkageError",
        "expected 1 slots on the stack once it returns, found 0",
    ),
    (old().method("jsr s, iconst_0, goto t, jsr s, t: return, s: astore_0, ret 0"), "ok", ""),
    (
        old().method(
            "jsr t, jsr s, t: return, pop, jsr s, return, s: astore_0, ret 0",
            handlers=[[0, 3, 7, 0]],
        ),
        "ok",
        "",
    ),
    (old().method("return, iadd"), "ok", ""),
    (old().method("return, iload 9"), "VerifyError", "it uses local 9, but max_locals is 4"),
    (
        old().method("jsr s, s: astore_0, jsr s"),
        "VerifyError",
        "the subroutine at offset 3 calls itself",
    ),
    (old().method("jsr s, s: astore_0, aload_0, return"), "VerifyError", "of subroutine 3"),
    (old().method("jsr s, ret 0, s: astore_0, ret 0"), "VerifyError", "has more than one ret"),
    (
        old().method(
            "iconst_0, istore_1, jsr s, fconst_0, fstore_1, jsr s, fload_1, freturn,"
            "s: astore_0, ret 0",
            "()F",
        ),
        "ok",
        "",
    ),
    (
        constructor(old(), f"aload_0, {INIT}, return, return", handlers=[[1, 4, 5, 0]]),
        "VerifyError",
        "before it has called super() or this()",
    ),
]

# HotSpot changed its mind on these between 17 and 25.
CHANGED = [
    Builder("a/", version=48),
    Builder().method("return", frames=u2(0, 0)),
    Builder().method("aload_0, invokespecial java/util/List size ()I, return", flags=0),
    Builder().method(b"\0\0\0\x03\xab" + bytes(11)),
]


@pytest.fixture(scope="module")
def workshop(tmp_path_factory):
    folder = tmp_path_factory.mktemp("workshop")
    compare.compile_oracle(folder)
    return folder


@pytest.fixture(scope="module")
def fixture_jars(workshop):
    return seeds.compile_fixtures(workshop)


def test_each_fault_is_named_and_is_the_one_that_hotspot_throws(jdk_home, workshop, tmp_path):
    judges = compare.Judges(HOSTEL, jdk_home, workshop)
    classes = [case[0] for case in CASES] + CHANGED
    paths = compare.write_all(tmp_path / "cases", [bytes(builder) for builder in classes])
    ours, theirs = judges.hostel([], paths), judges.hotspot([], paths)
    for number, (_, start, end) in enumerate(CASES):
        assert ours[number].startswith(start) and ours[number].endswith(end), number
    assert [verdict.split()[0] for verdict in ours] == [verdict.split()[0] for verdict in theirs]


def test_mutants_get_the_verdict_of_hotspot(jdk_home, workshop, fixture_jars):
    class_paths = [[seeds.DEBIAN / "lucene3-core.jar"], *([jar] for jar in fixture_jars)]
    judges = compare.Judges(HOSTEL, jdk_home, workshop)
    comparison = compare.Comparison(judges, "test", workshop / "disagreements")
    comparison.of_mutants(class_paths, 4000)
    comparison.of_programs(1000)
    assert not comparison.disagreements, "\n".join(comparison.disagreements)
    tally = comparison.tally
    assert tally.total() == 5000
    assert min(tally["ok"], tally["VerifyError"], tally["ClassFormatError"]) > 300


def test_the_old_fixtures_really_have_subroutines(fixture_jars):
    ledger = ClassFile(seeds.classes_in(fixture_jars[:1])["old/Ledger.class"])
    opcodes = {code.bytecode[at] for code in ledger.codes() for at in code.offsets}
    assert ledger.major == 45 and {JSR, RET} <= opcodes
