"""Measures hostel beside its peers, and prints the table of docs/performance.md."""

import argparse
import resource

from suite import servers, serving, starting
from suite.results import Results
from suite.wars import FETCHED

PARTS = {
    "small": starting.small,
    "large": starting.large,
    "misses": starting.misses,
    "boot": starting.spring_boot,
    "hundred": starting.hundred_apps,
    "requests": serving.requests,
    "mvc": serving.spring_mvc,
    "transfers": serving.transfers,
    "neighbour": serving.neighbour,
    "idle": serving.idle,
    "bundles": starting.bundles,
}


def main():
    kinds_of_request = list(serving.all_work())
    known = [*PARTS, *kinds_of_request]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of: {', '.join(known)}")
    parser.add_argument("--rounds", type=int, default=3, help="samples of each figure (3)")
    parser.add_argument("--servers", help="only these, such as hostel,tomcat")
    options = parser.parse_args()
    if unknown := set(options.parts) - set(known):
        parser.error(f"there is no part {unknown.pop()!r}")
    chosen = [
        s for s in servers.available() if s.name.lower() in (options.servers or s.name).lower()
    ]
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))

    results = Results()
    try:
        for name, part in PARTS.items():
            if name in options.parts or not options.parts:
                part(results, chosen, options.rounds)
        if only := set(options.parts) & set(kinds_of_request):
            serving.requests(results, chosen, options.rounds, only)
    finally:
        print(results.table([server.name for server in chosen]))
        (FETCHED / "results.json").write_text(results.json())
        (FETCHED / "performance.svg").write_text(results.chart())


if __name__ == "__main__":
    main()
