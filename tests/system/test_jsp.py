"""What hostel adds around Jasper: laziness, hiding, and living beside a WAR's own copy."""

import os
import time

import pytest

from harness.archive import pack
from harness.fixtures import system_jar
from support.host import wait_until, write_tree

SUM = b"${1 + 2} <%= 3 + 4 %>"


@pytest.fixture(scope="module")
def running(shared_host):
    return shared_host.start()


def test_jasper_starts_at_the_first_page(host, acceptance_fixtures):
    loaded = host.base / "loaded.txt"
    host.configure({"jvm": {"options": [f"-Xlog:class+load:file={loaded}"]}})
    app = acceptance_fixtures.app("context/complete") | {"sum.jsp": SUM}
    host.write({"webapps/lazy.war": pack(app)}).start().text("/lazy/ask/state")
    for package in ("org.apache.", "jakarta.servlet.jsp.", "hostel.naming."):
        assert f" {package}" not in loaded.read_text()
    assert host.text("/lazy/sum.jsp") == "3 7"
    assert " org.apache.jasper." in loaded.read_text()


def test_pages_compile_on_every_jdk(host, jdk_home):
    page = b'<% record Pair(int a, int b) {} %><%= new Pair(1, 2) %> ${"a" += "b"}'
    javax = b'<web-app xmlns="http://xmlns.jcp.org/xml/ns/javaee" version="4.0"/>'
    host.write({"webapps/new/page.jsp": page, "webapps/old/page.jsp": page})
    host.write({"webapps/old/WEB-INF/web.xml": javax}).configure({"jvm": {"home": str(jdk_home)}})
    host.start()
    assert host.text("/new/page.jsp") == host.text("/old/page.jsp") == "Pair[a=1, b=2] ab"


def test_an_edit_to_a_page_in_a_folder_shows(running, tmp_path):
    write_tree(tmp_path / "edited", {"page.jsp": "before"})
    page = (tmp_path / "edited").rename(running.webapps / "edited") / "page.jsp"
    wait_until(lambda: running.request("/edited/page.jsp").text == "before")
    page.write_text("after")
    os.utime(page, (time.time() + 5,) * 2)
    wait_until(lambda: running.request("/edited/page.jsp").text == "after")
    page.unlink()
    wait_until(lambda: running.request("/edited/page.jsp").status == 404)


def test_the_class_of_an_edited_page_is_let_go(running, tmp_path):
    first = '<% application.setAttribute("old", new java.lang.ref.WeakReference<>(getClass())); %>1'
    write_tree(tmp_path / "often", {"page.jsp": first})
    page = (tmp_path / "often").rename(running.webapps / "often") / "page.jsp"
    wait_until(lambda: running.request("/often/page.jsp").text == "1")
    page.write_text(
        '<% System.gc(); %><%= ((java.lang.ref.Reference<?>) application.getAttribute("old")).get() %>'
    )
    os.utime(page, (time.time() + 5,) * 2)
    wait_until(lambda: running.request("/often/page.jsp").text == "null", pause=0.2)


def test_a_page_that_does_not_compile_is_explained_in_the_log_alone(running):
    running.deploy("broken", pack({"page.jsp": b"\n<% int secretName = true; %>"}))
    response = running.request("/broken/page.jsp")
    assert response.status == 500
    assert "secretName" not in response.text
    assert "line: [2] in the jsp file: [/page.jsp]" in running.log()


def test_a_war_may_bundle_another_jasper_and_el(running):
    parts = ("jasper", "jasper-el", "api", "juli", "util", "util-scan", "jsp-api", "el-api")
    jars = {f"WEB-INF/lib/{part}.jar": system_jar(f"tomcat10-{part}.jar") for part in parts}
    page = b'<%@ taglib prefix="t" tagdir="/WEB-INF/tags" %><t:sum/>'
    running.deploy("bundling", pack(jars | {"page.jsp": page, "WEB-INF/tags/sum.tag": SUM}))
    assert running.text("/bundling/page.jsp") == "3 7"


@pytest.mark.parametrize(
    "bundled", [(), ("api",), ("api", "jasper", "jasper-el", "juli", "util")], ids=len
)
def test_a_precompiled_page_runs_without_its_source(running, bundled):
    """tomcat-embed-core holds the classes of "api", and tomcat-embed-jasper those of "jasper"."""
    source = b'<%@ taglib prefix="t" tagdir="/WEB-INF/tags" %><t:sum/>'
    running.deploy("source", pack({"early.jsp": source, "WEB-INF/tags/sum.tag": SUM}))
    assert running.text("/source/early.jsp") == "3 7"
    scratch = next(running.base.rglob("early_jsp.class")).parents[3]
    app = {
        f"WEB-INF/classes/{file.relative_to(scratch)}": file.read_bytes()
        for file in scratch.rglob("*.class")
    }
    app["WEB-INF/web.xml"] = b"""<web-app>
      <servlet><servlet-name>a</servlet-name><servlet-class>org.apache.jsp.early_jsp</servlet-class></servlet>
      <servlet-mapping><servlet-name>a</servlet-name><url-pattern>/early.jsp</url-pattern></servlet-mapping>
    </web-app>"""
    app |= {f"WEB-INF/lib/{part}.jar": system_jar(f"tomcat10-{part}.jar") for part in bundled}
    running.deploy("precompiled", pack(app))
    assert running.text("/precompiled/early.jsp") == "3 7"
    running.undeploy("source")


def test_an_app_sees_neither_the_compiler_nor_service_files(running):
    page = b"""<% ClassLoader app = application.getClassLoader();
        for (String name : request.getParameterValues("name")) out.print(app.getResource(name) != null); %>"""
    running.deploy("curious", pack({"page.jsp": page}))
    for name in (
        "org/apache/jasper/servlet/JspServlet.class",
        "org/apache/juli/logging/Log.class",
        "org/eclipse/jdt/internal/compiler/Compiler.class",
        "META-INF/services/jakarta.servlet.ServletContainerInitializer",
        "META-INF/services/jakarta.el.ExpressionFactory",
    ):
        assert running.text(f"/curious/page.jsp?name={name}") == "false", name


def test_a_malformed_tld_with_a_listener_is_named(running):
    tld = b"<taglib>\n<listener><listener-class>a.B</listener>"
    reply = running.admin("/api/apps/tld", "PUT", pack({"WEB-INF/tlds/bad.tld": tld}))
    assert reply.status // 100 == 4
    assert "/WEB-INF/tlds/bad.tld" in reply.text
