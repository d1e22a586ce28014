#!/usr/bin/env python3
"""Damages real classes, and checks that `hostel verify` and HotSpot give each the same verdict."""

import argparse
import json
import os
import random
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

import seeds
from mutations import mutate

BATCH = 2000
SEED_SIZE_LIMIT = 20000  # larger classes only cost time
QUICK_JVM = ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:-UsePerfData"]


def compile_oracle(folder):
    subprocess.run(
        ["javac", "--release", "17", "-d", folder, seeds.HERE / "Oracle.java"], check=True
    )


class Judges:
    """hostel and HotSpot, on one JDK. A verdict is "ok", or an error's name and its message."""

    def __init__(self, hostel, jdk, oracle_folder):
        self.hostel_program = hostel
        self.environment = os.environ | {"JAVA_HOME": str(jdk)}
        self.oracle = [Path(jdk, "bin", "java"), *QUICK_JVM, "-cp", oracle_folder, "Oracle"]

    def hostel(self, jars, paths):
        command = [self.hostel_program, "verify", "--json", "--classpath", ":".join(map(str, jars))]
        done = subprocess.run([*command, *paths], stdout=subprocess.PIPE, env=self.environment)
        report = json.loads(done.stdout)
        assert report["classes"] == len(paths)
        assert done.returncode == bool(report["rejected"])
        faults = {fault["source"]: fault for fault in report["rejected"] + report["undecided"]}
        verdicts = {source: "{error} {message}".format(**fault) for source, fault in faults.items()}
        return [verdicts.get(str(path), "ok") for path in paths]

    def hotspot(self, jars, paths):
        names = "".join(f"{path}\n" for path in paths)
        output = subprocess.check_output([*self.oracle, "files", *jars], input=names, text=True)
        lines = output.splitlines()
        return [line.removeprefix("verdict ") for line in lines if line.startswith("verdict ")]


def write_all(folder, contents):
    folder.mkdir()
    paths = [folder / f"{number}.class" for number in range(len(contents))]
    for path, content in zip(paths, contents, strict=True):
        path.write_bytes(content)
    return paths


def sound_classes(judges, jars, folder):
    """The classes of a class path that HotSpot links with nothing else at hand."""
    classes = [c for c in seeds.classes_in(jars).values() if len(c) < SEED_SIZE_LIMIT]
    classes = random.Random(0).sample(classes, min(len(classes), 400))
    verdicts = judges.hotspot(jars, write_all(folder, classes))
    return [content for content, verdict in zip(classes, verdicts, strict=True) if verdict == "ok"]


def compare(judges, class_paths, count, seed, keep):
    """Returns HotSpot's verdicts by kind, and a line on each mutant that hostel judged otherwise.
    Those mutants are copied to the folder `keep`."""
    tally, disagreements = Counter(), []
    for group, jars in enumerate(class_paths):
        rng = random.Random(f"{seed} {jars[0].name}")
        share = len(range(group, count, len(class_paths)))
        with tempfile.TemporaryDirectory() as scratch:
            originals = sound_classes(judges, jars, Path(scratch, "originals"))
            for first in range(0, share, BATCH):
                size = min(BATCH, share - first)
                mutants = [mutate(rng, rng.choice(originals)) for _ in range(size)]
                paths = write_all(Path(scratch, str(first)), mutants)
                verdicts = judges.hostel(jars, paths), judges.hotspot(jars, paths)
                for path, ours, theirs in zip(paths, *verdicts, strict=True):
                    tally[theirs.split()[0]] += 1
                    if (ours == "ok") != (theirs == "ok"):
                        keep.mkdir(parents=True, exist_ok=True)
                        copy = shutil.copy(path, keep / f"{jars[0].stem}-{first}-{path.name}")
                        disagreements.append(f"{copy}\n  hostel: {ours}\n  HotSpot: {theirs[:400]}")
    return tally, disagreements


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hostel", default="build/hostel")
    parser.add_argument("--jdk", default=Path(shutil.which("javac")).resolve().parents[1])
    parser.add_argument("--count", type=int, default=100000)
    parser.add_argument("--seed", default="1")
    parser.add_argument("--keep", type=Path, default="build/mutants/disagreements")
    parser.add_argument("jars", type=Path, nargs="*", help="more jars to take classes from")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        compile_oracle(folder)
        class_paths = seeds.class_paths(seeds.compile_fixtures(folder), options.jars)
        judges = Judges(options.hostel, options.jdk, folder)
        tally, wrong = compare(judges, class_paths, options.count, options.seed, options.keep)
    print(*wrong, *(f"{count:8} {kind}" for kind, count in tally.most_common()), sep="\n")
    print(f"{tally.total()} mutants, {len(wrong)} judged otherwise than by HotSpot")
    return bool(wrong)


if __name__ == "__main__":
    sys.exit(main())
