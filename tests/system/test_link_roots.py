"""The link check on apps of different shapes, each compared with a running host."""

import pytest

from harness.archive import pack, under
from harness.fixtures import api_jars
from harness.javac import compile_sources
from support.host import wait_until
from support.program import hostel
from support.skew import check, errors, part

# fmt: off
SOURCES = {
    "Lib": "package lib; public class Lib { public static void f() {} }",
    "Use": """package mid; import javax.servlet.*; import javax.servlet.http.*; public class Use {
        public interface Plugin {}
        public static class Provider implements Plugin { public Provider() { lib.Lib.f(); } }
        public static class Loading extends HttpServlet { protected void doGet(HttpServletRequest a, HttpServletResponse b) { java.util.ServiceLoader.load(Plugin.class).iterator().next(); } }
        public static class Page extends HttpServlet { protected void doGet(HttpServletRequest a, HttpServletResponse b) { lib.Lib.f(); } }
        public static class Gate extends HttpFilter { protected void doFilter(HttpServletRequest a, HttpServletResponse b, FilterChain c) { lib.Lib.f(); } }
        public static class Hook implements ServletContextListener { public void contextInitialized(ServletContextEvent e) { lib.Lib.f(); } }
        public static class Boot implements ServletContainerInitializer { public void onStartup(java.util.Set<Class<?>> s, ServletContext c) { lib.Lib.f(); } } }""",
}
# fmt: on
SERVICES = "META-INF/services/"
FILTER = """<filter><filter-name>f</filter-name><filter-class>mid.Use$Gate</filter-class></filter>
<filter-mapping><filter-name>f</filter-name><url-pattern>/*</url-pattern></filter-mapping>"""


def servlet(name):
    return f"""<servlet><servlet-name>s</servlet-name><servlet-class>mid.Use${name}</servlet-class>
    </servlet><servlet-mapping><servlet-name>s</servlet-name><url-pattern>/*</url-pattern>
    </servlet-mapping>"""


@pytest.fixture(scope="module")
def built():
    """Java 8 classes of the javax namespace: the users, and Lib with and without its method."""
    sources = {f"{name}.java": text.encode() for name, text in SOURCES.items()}
    classes = compile_sources(sources, api_jars(javax=True), 8)
    fitting = part(classes, "lib")
    lacking = {name: data.replace(b"\1\0\1f", b"\1\0\1g") for name, data in fitting.items()}
    return part(classes, "mid"), fitting, lacking


def app(users, library, declarations):
    jars = under("WEB-INF/lib/", {"mid.jar": pack(users), "lib.jar": pack(library)})
    return pack(jars | {"WEB-INF/web.xml": f"<web-app>{declarations}</web-app>".encode()})


def assert_agrees(host, archive, fails):
    host.write({"webapps/shop.war": archive})
    found = [error["error"] for error in errors(check(host.base, "shop"))]
    assert found == ["NoSuchMethodError"] * fails
    assert (host.start().request("/shop/x").status != 200) == fails
    if fails:
        wait_until(lambda: "java.lang.NoSuchMethodError" in host.log(), "HotSpot's error")


@pytest.mark.parametrize(
    "declarations, services",
    [
        (servlet("Page"), {}),
        (FILTER, {}),
        ("<listener><listener-class>mid.Use$Hook</listener-class></listener>", {}),
        ("", {"javax.servlet.ServletContainerInitializer": b"mid.Use$Boot"}),
        (servlet("Loading"), {"mid.Use$Plugin": b"# one\r\n mid.Use$Provider \r\n"}),
    ],
    ids=["servlet", "filter", "listener", "initializer", "provider"],
)
def test_what_the_container_calls_in_a_library_is_followed(host, built, declarations, services):
    users, _, lacking = built
    assert_agrees(host, app(users | under(SERVICES, services), lacking, declarations), fails=True)


def test_class_files_of_java_1_1_are_followed(host, built):
    users, _, lacking = built
    old = {name: data[:4] + b"\0\3\0\x2d" + data[8:] for name, data in users.items()}
    assert_agrees(host, app(old, lacking, servlet("Page")), fails=True)


@pytest.mark.parametrize(
    "release, declared, fails", [(11, True, True), (11, False, False), (99, True, False)]
)
def test_a_multi_release_jar_is_seen_as_the_jvm_sees_it(host, built, release, declared, fails):
    users, fitting, lacking = built
    manifest = f"Manifest-Version: 1.0\nMulti-Release: {declared}\n".encode()
    library = fitting | under(f"META-INF/versions/{release}/", lacking)
    archive = app(users, library | {"META-INF/MANIFEST.MF": manifest}, servlet("Page"))
    assert_agrees(host, archive, fails)


@pytest.mark.parametrize("delegation, fails", [("child-first", False), ("parent-first", True)])
def test_the_delegation_decides_between_the_app_and_common(host, built, delegation, fails):
    users, fitting, lacking = built
    host.configure({"defaults": {"delegation": delegation}}).write({"lib/new.jar": pack(lacking)})
    assert_agrees(host, app(users, fitting, servlet("Page")), fails)


def test_a_jar_that_cannot_be_read_is_named(tmp_path, built):
    (tmp_path / "shop.war").write_bytes(pack({"WEB-INF/lib/cut.jar": pack(built[0])[:-30]}))
    result = hostel("check", "--json", "--base", tmp_path, tmp_path / "shop.war")
    assert (result.returncode, result.stdout) == (1, "")
    assert "cut.jar" in result.stderr and "hostel-check-" not in result.stderr


def test_a_folder_with_nothing_to_check_says_so(tmp_path):
    result = hostel("check", "--base", tmp_path, tmp_path)
    assert result.returncode == 0 and "nothing in WEB-INF/classes" in result.stderr


IMPORTS = "META-INF/spring/org.springframework.boot.autoconfigure.AutoConfiguration.imports"
AUTO = """package mid; import java.lang.annotation.*; public class Auto {
    @Retention(RetentionPolicy.RUNTIME) @interface Configuration {}
    @Configuration static class Met { @Configuration @ConditionalOnClass(lib.Lib.class) static class In { @Bean void m() { lib.Lib.f(); } } }
    @Configuration @ConditionalOnClass(name = "no.Such") static class Unmet { @Bean void m() { lib.Lib.f(); } }
    @Configuration static class Asked { @Bean @ConditionalOnProperty void m() { lib.Lib.f(); } void n() { lib.Lib.f(); } } }
@Retention(RetentionPolicy.RUNTIME) @interface Bean {}
@Retention(RetentionPolicy.RUNTIME) @interface ConditionalOnProperty {}
@Retention(RetentionPolicy.RUNTIME) @interface ConditionalOnClass { Class<?>[] value() default {}; String[] name() default {}; }"""


def test_auto_configuration_is_followed_where_the_class_path_decides(host, built):
    _, fitting, lacking = built
    users = compile_sources({"Auto.java": AUTO.encode()}, [pack(fitting)], 8)
    listed = {IMPORTS: b"mid.Auto$Met\nmid.Auto$Unmet\nmid.Auto$Asked\n"}
    host.write({"webapps/shop.war": app(users | listed, lacking, "")})
    [error] = errors(check(host.base, "shop"))
    assert (error["from"], error["reach"]) == ("mid.Auto$Met$In", "indirect")
