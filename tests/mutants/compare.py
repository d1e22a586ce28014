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
from functools import partial
from pathlib import Path

import seeds
from mutations import mutate
from programs import program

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
        command = [self.hostel_program, "verify", "--json"]
        command += ["--classpath", ":".join(map(str, jars))] if jars else []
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


class Comparison:
    """Counts HotSpot's verdicts by kind, and notes each class that hostel judges otherwise. Those
    are copied to the folder `keep`."""

    def __init__(self, judges, seed, keep):
        self.judges, self.seed, self.keep = judges, seed, keep
        self.tally, self.disagreements = Counter(), []

    def judge(self, name, jars, count, make):
        rng = random.Random(f"{self.seed} {name}")
        for first in range(0, count, BATCH):
            classes = [make(rng) for _ in range(min(BATCH, count - first))]
            with tempfile.TemporaryDirectory() as scratch:
                paths = write_all(Path(scratch, "batch"), classes)
                verdicts = self.judges.hostel(jars, paths), self.judges.hotspot(jars, paths)
                for path, ours, theirs in zip(paths, *verdicts, strict=True):
                    self.tally[theirs.split()[0]] += 1
                    if (ours == "ok") != (theirs == "ok"):
                        self.keep.mkdir(parents=True, exist_ok=True)
                        copy = shutil.copy(path, self.keep / f"{name}-{first}-{path.name}")
                        self.disagreements.append(
                            f"{copy}\n  hostel: {ours}\n  HotSpot: {theirs[:400]}"
                        )

    def of_mutants(self, class_paths, count):
        for group, jars in enumerate(class_paths):
            with tempfile.TemporaryDirectory() as scratch:
                originals = sound_classes(self.judges, jars, Path(scratch, "originals"))
            share = len(range(group, count, len(class_paths)))
            self.judge(jars[0].stem, jars, share, partial(mutate_one_of, originals))

    def of_programs(self, count):
        self.judge("programs", [], count, program)


def mutate_one_of(originals, rng):
    return mutate(rng, rng.choice(originals))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hostel", default="build/hostel")
    parser.add_argument("--jdk", default=Path(shutil.which("javac")).resolve().parents[1])
    parser.add_argument("--count", type=int, default=100000)
    parser.add_argument("--programs", type=int, default=30000, help="random methods besides")
    parser.add_argument("--seed", default="1")
    parser.add_argument("--keep", type=Path, default="build/mutants/disagreements")
    parser.add_argument("jars", type=Path, nargs="*", help="more jars to take classes from")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        compile_oracle(folder)
        class_paths = seeds.class_paths(seeds.compile_fixtures(folder), options.jars)
        judges = Judges(options.hostel, options.jdk, folder)
        comparison = Comparison(judges, options.seed, options.keep)
        comparison.of_mutants(class_paths, options.count)
        comparison.of_programs(options.programs)
    tally, wrong = comparison.tally, comparison.disagreements
    print(*wrong, *(f"{count:8} {kind}" for kind, count in tally.most_common()), sep="\n")
    print(
        f"{options.count} mutants and {options.programs} programs, {len(wrong)} judged otherwise than by HotSpot"
    )
    return bool(wrong)


if __name__ == "__main__":
    sys.exit(main())
