"""The WARs, which every server gets byte for byte."""

import io
import random
import zipfile
from functools import cache

from harness.archive import pack, under
from harness.fixtures import Fixtures
from support.program import ROOT

FETCHED = ROOT / "build" / "bench"
FIXTURES = Fixtures(ROOT / "tests" / "bench" / "apps")
HELLO = ("bench.Hello", "/hello")
CLASSES = ("bench.Classes", "/classes/*")
FILTERS = ("one", "two", "three", "four", "five")


def descriptor(servlets, filters=()):
    """Servlets are declared, not annotated, because Undertow scans nothing."""
    text = '<web-app xmlns="https://jakarta.ee/xml/ns/jakartaee" version="6.0">'
    for name in filters:
        named = f"<filter-name>{name}</filter-name>"
        text += f"<filter>{named}<filter-class>bench.Work$Stamp</filter-class></filter>"
        text += f"<filter-mapping>{named}<url-pattern>/do/filtered</url-pattern></filter-mapping>"
    for name, pattern in servlets:
        named = f"<servlet-name>{name}</servlet-name>"
        text += f"<servlet>{named}<servlet-class>{name}</servlet-class>"
        text += "<async-supported>true</async-supported></servlet>"
        text += f"<servlet-mapping>{named}<url-pattern>{pattern}</url-pattern></servlet-mapping>"
    return {"WEB-INF/web.xml": f"{text}</web-app>".encode()}


@cache
def hello_classes():
    return under("WEB-INF/classes/", FIXTURES.library("hello"))


def small():
    return pack(hello_classes() | descriptor([HELLO]))


@cache
def static_files():
    noise = random.Random(1)
    return {"small.bin": noise.randbytes(1024), "large.bin": noise.randbytes(1 << 20)}


def work():
    servlets = descriptor([HELLO, ("bench.Work", "/do/*")], FILTERS)
    return pack(hello_classes() | FIXTURES.app("work") | servlets | static_files())


def class_names(jars):
    names = (name for jar in jars.values() for name in zipfile.ZipFile(io.BytesIO(jar)).namelist())
    return [
        name.removesuffix(".class").replace("/", ".")
        for name in names
        if name.endswith(".class") and "-" not in name  # as in META-INF and module-info
    ]


def with_jars(jars, names=()):
    entries = hello_classes() | FIXTURES.app("classes") | descriptor([HELLO, CLASSES])
    return pack(entries | under("WEB-INF/lib/", jars) | {"classes.txt": "\n".join(names).encode()})


def real_jars(*prefixes):
    paths = sorted((FETCHED / "libraries").glob("*.jar"))
    return {path.name: path.read_bytes() for path in paths if path.name.startswith(prefixes or "")}


@cache
def large():
    """80 real jars: those with the most classes."""
    ranked = sorted(real_jars().items(), key=lambda item: -len(class_names(dict([item]))))
    jars = dict(sorted(ranked[:80]))
    assert len(jars) == 80, f"there are only {len(jars)} jars"
    return with_jars(jars, class_names(jars))


def many_jars(count):
    def jar(number):
        return pack({f"lib{number}/p{n % 5}/file{n}.txt": b"x" for n in range(20)})

    return with_jars({f"lib{number}.jar": jar(number) for number in range(count)})


def spring_boot():
    return (ROOT / "build" / "compat" / "boot3.war").read_bytes()
