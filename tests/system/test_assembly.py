"""How an app is put together from its classes and jars: namespace, annotations, initializers."""

import time

import pytest

from harness.archive import pack, under
from harness.fixtures import api_jars
from harness.javac import compile_sources
from support.host import wait_until
from support.load import Load

SERVICES = "META-INF/services/%s.servlet.ServletContainerInitializer"

SOURCES = {
    "Hello": """@WebServlet(value = "/NS", initParams = @WebInitParam(name = "word", value = "hello"))
        public class Hello extends HttpServlet {
            protected void doGet(HttpServletRequest req, HttpServletResponse res) throws IOException {
                Object handled = getServletContext().getAttribute("handled");
                res.getWriter().print(handled != null ? handled : getInitParameter("word") + " NS");
            }
        }""",
    "Gate": """public class Gate extends HttpFilter {}""",
    "Starter": """@HandlesTypes({Base.class, Mark.class, Filter.class})
        public class Starter implements ServletContainerInitializer {
            public void onStartup(Set<Class<?>> types, ServletContext context) {
                Set<String> names = new TreeSet<>();
                types.forEach(type -> names.add(type.getSimpleName()));
                context.setAttribute("handled", names);
            }
        }""",
    "Base": "public interface Base {}",
    "Mark": """@java.lang.annotation.Retention(java.lang.annotation.RetentionPolicy.RUNTIME)
        public @interface Mark {}""",
    "Narrow": "public interface Narrow extends Base {}",
    "Partial": "public abstract class Partial implements Narrow {}",
    "Whole": "public class Whole extends Partial {}",
    "Marked": "public class Marked { @Mark void method() {} }",
    "Heir": "public class Heir extends Marked {}",
    "Loop1": "public class Loop1 extends Loop3 implements Base {}",
    "Loop2": "public class Loop2 extends Loop1 {}",
    "Loop3": "public class Loop3 {}",
}


def classes(namespace, *names):
    imports = "java.io java.util NS.servlet NS.servlet.annotation NS.servlet.http".split()
    head = "package for_NS;" + "".join(f"import {package}.*;" for package in imports)
    sources = {
        f"{name}.java": (head + text).replace("NS", namespace).encode()
        for name, text in SOURCES.items()
    }
    compiled = compile_sources(sources, api_jars(namespace == "javax"), 17)
    return {path: compiled[path] for path in (f"for_{namespace}/{name}.class" for name in names)}


def war(own=None, web_xml=None, **jars):
    entries = under("WEB-INF/classes/", own or {})
    entries |= {f"WEB-INF/lib/{name}.jar": pack(jar) for name, jar in jars.items()}
    return pack(entries | ({"WEB-INF/web.xml": web_xml.encode()} if web_xml else {}))


def framework(namespace):
    service = f"\ufeff# starts it\r\n for_{namespace}.Starter # all\r\n"
    service += "org.apache.tomcat.websocket.server.WsSci\r\n"
    padding = {f"notes/{index}.txt": b"" for index in range(20)}  # large enough to be cached
    entries = classes(namespace, "Starter", "Base", "Mark", "Narrow", "Partial")
    return entries | padding | {SERVICES % namespace: service.encode()}


def gate(namespace):
    return f"""<filter><filter-name>gate</filter-name>
        <filter-class>for_{namespace}.Gate</filter-class></filter>"""


@pytest.fixture(scope="module")
def site(shared_host):
    return shared_host.start()


@pytest.mark.parametrize(("own", "other"), [("jakarta", "javax"), ("javax", "jakarta")])
def test_optional_classes_for_the_other_namespace_do_no_harm(site, own, other):
    optional = framework(other) | classes(other, "Hello", "Gate")
    site.deploy("app", war(classes(own, "Hello"), "<web-app version='3.1'/>", optional=optional))
    assert site.text(f"/app/{own}") == f"hello {own}"
    assert site.request(f"/app/{other}").status == 404


@pytest.mark.parametrize("namespace", ["jakarta", "javax"])
def test_an_app_with_no_classes_goes_by_its_jars(site, namespace):
    site.deploy("app", war(web_xml="<web-app version='2.5'/>", all=classes(namespace, "Hello")))
    assert site.text(f"/app/{namespace}") == f"hello {namespace}"


def test_an_app_that_needs_both_namespaces_is_told_which_jars(site):
    hello, old = classes("jakarta", "Hello"), classes("javax", "Gate")
    fragment = {
        "META-INF/web-fragment.xml": f"<web-fragment>{gate('javax')}</web-fragment>".encode()
    }
    for mixed in (
        war(hello, f"<web-app>{gate('javax')}</web-app>", gates=old),
        war(hello, gates=old | fragment),
    ):
        reply = site.admin("/api/apps/mixed", "PUT", mixed)
        assert reply.status >= 400
        assert "jakarta.servlet (for_jakarta.Hello in WEB-INF/classes)" in reply.text
        assert "javax.servlet (for_javax.Gate in gates.jar)" in reply.text


def test_the_descriptor_overrides_annotations_or_turns_them_off(site):
    override = """<web-app><servlet><servlet-name>for_jakarta.Hello</servlet-name>
        <init-param><param-name>word</param-name><param-value>hi</param-value></init-param></servlet>
        <servlet-mapping><servlet-name>for_jakarta.Hello</servlet-name><url-pattern>/moved</url-pattern>
        </servlet-mapping></web-app>"""
    site.deploy("app", war(classes("jakarta", "Hello"), override))
    assert site.text("/app/moved") == "hi jakarta"
    assert site.request("/app/jakarta").status == 404
    site.deploy("app", war(classes("jakarta", "Hello"), "<web-app metadata-complete='true'/>"))
    assert site.request("/app/jakarta").status == 404


def test_an_initializer_gets_what_it_handles_however_the_scan_was_kept(site):
    own = classes("jakarta", "Hello", "Whole", "Marked", "Heir", "Gate")
    loop = classes("jakarta", "Loop1")
    loop = {path: data.replace(b"Loop3", b"Loop2") for path, data in loop.items()}
    archive = war(own, framework=framework("jakarta"), x=loop, y=classes("jakarta", "Loop2"))

    def handled():
        site.deploy("app", archive)
        return site.text("/app/jakarta")

    expected = "[Gate, Marked, Narrow, Partial, Whole]"
    assert [handled(), handled()] == [expected] * 2
    results = list((site.base / "work").rglob("*.scan1"))
    assert results
    for result in results:
        result.write_bytes(result.read_bytes()[:-9])
    assert handled() == expected


def test_an_absolute_ordering_leaves_out_a_jars_initializer(site):
    ordering = "<web-app><absolute-ordering/></web-app>"
    site.deploy("app", war(classes("jakarta", "Hello"), ordering, framework=framework("jakarta")))
    assert site.text("/app/jakarta") == "hello jakarta"


def test_a_plain_jar_is_an_app_with_only_its_resources_in_view(site):
    jar = classes("javax", "Hello") | {"META-INF/resources/index.html": b"home", "own.txt": b"own"}
    site.write({"webapps/plain.jar": pack(jar)})
    wait_until(lambda: site.request("/plain/javax").status == 200)
    assert site.text("/plain/") == "home"
    assert site.request("/plain/own.txt").status == 404


def test_a_changed_file_is_served_at_once_even_under_load(site):
    page = site.write({"webapps/folder/page.txt": "first"}).webapps / "folder" / "page.txt"
    wait_until(lambda: site.request("/folder/page.txt").status == 200)
    with Load(site.port, "/folder/page.txt", pause=0) as load:
        for version in range(5):
            time.sleep(0.1)  # long enough for it to be kept in memory
            with page.open("r+") as file:
                file.write(f"{version:05}")
            assert site.text("/folder/page.txt") == f"{version:05}"
    assert not load.failures
