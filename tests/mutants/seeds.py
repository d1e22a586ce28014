"""The classes that mutants are made from. As a script, it compiles the fixtures into a folder."""

import subprocess
import sys
import zipfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
DEBIAN = Path("/usr/share/java")

# Each is a class path that needs little else.
INSTALLED = [
    ["junit.jar"],
    ["junit4.jar", "hamcrest.jar"],
    ["lucene3-core.jar"],
    ["org.apache.felix.framework.jar"],
    ["tomcat10-jasper-el.jar", "tomcat10-el-api.jar"],
    ["tomcat10-util.jar", "tomcat10-juli.jar", "tomcat10-servlet-api.jar"],
]

# javac no longer writes jsr and ret, but the Eclipse compiler does.
ECJ = ["java", "-XX:TieredStopAtLevel=1", "-cp", DEBIAN / "eclipse-jdt-core.jar"]
ECJ += ["org.eclipse.jdt.internal.compiler.batch.Main", "-nowarn", "-g"]
COMPILERS = {
    "java1": ("old", [*ECJ, "-source", "1.3", "-target", "1.1"]),
    "java4": ("old", [*ECJ, "-source", "1.4", "-target", "1.4"]),
    "java17": ("modern", ["javac", "-g", "-parameters", "--release", "17"]),
}


def compile_fixtures(folder):
    """Fills a subfolder for each compiler, and returns a jar of each."""
    jars = []
    for name, (sources, compiler) in COMPILERS.items():
        classes = Path(folder, name)
        classes.mkdir(parents=True, exist_ok=True)
        files = sorted((HERE / "fixtures" / sources).glob("*.java"))
        subprocess.run([*compiler, "-d", classes, *files], check=True)
        jars.append(classes.with_suffix(".jar"))
        with zipfile.ZipFile(jars[-1], "w") as jar:
            for path in sorted(classes.rglob("*.class")):
                jar.write(path, path.relative_to(classes))
    return jars


def class_paths(fixture_jars, more_jars=()):
    installed = [[DEBIAN / name for name in names] for names in INSTALLED]
    return installed + [[jar] for jar in (*fixture_jars, *more_jars)]


def classes_in(jars):
    """The bytes of each class, by its entry's name."""
    classes = {}
    for path in jars:
        with zipfile.ZipFile(path) as jar:
            for name in sorted(jar.namelist()):
                if name.endswith(".class") and "-" not in name:
                    classes.setdefault(name, jar.read(name))
    return classes


if __name__ == "__main__":
    compile_fixtures(sys.argv[1])
