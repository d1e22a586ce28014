"""Apps that were compiled against one version of a library and are shipped with another."""

import json
import re
from dataclasses import dataclass

from harness.archive import pack, under
from harness.fixtures import api_jars
from harness.javac import compile_sources
from support.program import hostel

RUNNER = """
package app;
import jakarta.servlet.http.*;
@jakarta.servlet.annotation.WebServlet("/*")
public class Runner extends HttpServlet {
    protected void doGet(HttpServletRequest in, HttpServletResponse out) throws java.io.IOException {
        try {
            Class.forName("app.Use" + in.getPathInfo().substring(1)).getMethod("run").invoke(null);
            out.getWriter().print("nothing");
        } catch (ReflectiveOperationException | LinkageError e) {
            Throwable thrown = e instanceof LinkageError ? e : e.getCause();
            out.getWriter().print(thrown.getClass().getSimpleName());
        }
    }
}
"""

# On the compiler's class path, and in no WAR.
GONE = """
package gone;
public class Gone {
    public static void call() {}
    public static class Problem extends RuntimeException {}
}
"""


@dataclass
class Case:
    """Bodies of classes. `L` is the library's class and `M` that of a jar between it and the app."""

    name: str
    run: str  # the app's statements
    old: str = ""  # L as the others were compiled against it
    new: str | None = None  # L as it is shipped, if that differs
    middle: str = ""
    app: str = ""  # more members of the app's class
    error: str | None = None  # what the check predicts and HotSpot throws
    target: str = ""

    def source(self, package, name, body):
        body = re.sub(r"\bL\b", f"lib.{self.name}", body)
        body = re.sub(r"\bM\b", f"mid.Mid{self.name}", body)
        return {f"{name}.java": f"package {package}; public class {name} {{ {body} }}".encode()}

    def findings(self, report):
        users = re.compile(rf"(app\.Use|mid\.Mid|lib\.){self.name}(\$.*)?")
        return [finding for finding in report["findings"] if users.fullmatch(finding["from"])]


def part(classes, package):
    return {name: data for name, data in classes.items() if name.startswith(f"{package}/")}


def build(cases):
    """The entries of the WAR, and those of the old library."""
    old = {"Runner.java": RUNNER.encode(), "Gone.java": GONE.encode()}
    new = {"Gone.java": GONE.encode()}
    for case in cases:
        run = f"public static void run() throws Throwable {{ {case.run} }} {case.app}"
        old |= case.source("app", f"Use{case.name}", run)
        old |= case.source("mid", f"Mid{case.name}", case.middle)
        old |= case.source("lib", case.name, case.old)
        new |= case.source("lib", case.name, case.old if case.new is None else case.new)
    classes = compile_sources(old, api_jars(), 17)
    jars = {
        "mid-1.jar": pack(part(classes, "mid")),
        "lib-2.jar": pack(part(compile_sources(new, [], 17), "lib")),
    }
    war = under("WEB-INF/classes/", part(classes, "app")) | under("WEB-INF/lib/", jars)
    return war, part(classes, "lib")


def check(base, app, **options):
    """The report of `hostel check`, whose status must tell whether there are errors."""
    result = hostel("check", "--json", "--base", base, app, **options)
    assert result.stdout, result.stderr
    report = json.loads(result.stdout)
    assert result.returncode == (1 if report["errors"] else 0), result.stderr
    return report


def errors(report):
    return [finding for finding in report["findings"] if finding["severity"] == "error"]
