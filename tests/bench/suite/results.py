"""Samples, their medians, and how they stand against the targets. Less is always better."""

import json
import math
import statistics
import sys
from collections import defaultdict
from dataclasses import dataclass
from html import escape


@dataclass(frozen=True)
class Row:
    title: str
    unit: str
    over_tomcat: float | None = None  # how many times better hostel should be
    over_best: float | None = None
    at_most: float | None = None


def figure(value):
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


class Results:
    def __init__(self):
        self.samples = defaultdict(lambda: defaultdict(list))

    def add(self, row, server, value):
        self.samples[row][server.name].append(value)
        print(f"  {row.title}: {server.name} {figure(value)} {row.unit}", file=sys.stderr)

    def medians(self, row):
        return {name: statistics.median(values) for name, values in self.samples[row].items()}

    def ratios(self, row):
        """Against Tomcat and against the best peer; None where there is none."""
        peers = self.medians(row)
        own = peers.pop("hostel", None)
        if not own or not peers:
            return None, None
        return peers["Tomcat"] / own if "Tomcat" in peers else None, min(peers.values()) / own

    def _cell(self, row, name):
        values = self.samples[row].get(name)
        if not values:
            return "–"
        median = statistics.median(values)
        spread = (max(values) - min(values)) / 2 / median if median else 0
        return figure(median) + (f" ±{spread:.0%}" if len(values) > 1 else "")

    def _verdict(self, row):
        wanted = zip(
            (row.over_tomcat, row.over_best), self.ratios(row), ("Tomcat", "best"), strict=True
        )
        checks = [(f"{goal:g}× {who}", got >= goal) for goal, got, who in wanted if goal and got]
        if row.at_most is not None and "hostel" in self.samples[row]:
            checks.append((f"≤ {row.at_most:g}", self.medians(row)["hostel"] <= row.at_most))
        return ", ".join(text if met else f"**missed** {text}" for text, met in checks)

    def table(self, names):
        lines = [["Work", "Unit", *names, "× Tomcat", "× best peer", "Target"]]
        lines.append(["---", "---", *["--:"] * (len(names) + 2), "---"])
        for row in self.samples:
            ratios = (f"{ratio:.3g}" if ratio else "–" for ratio in self.ratios(row))
            cells = (self._cell(row, name) for name in names)
            lines.append([row.title, row.unit, *cells, *ratios, self._verdict(row)])
        return "\n".join(f"| {' | '.join(line)} |" for line in lines)

    def json(self):
        return json.dumps(
            {row.title: by_server for row, by_server in self.samples.items()}, indent=1
        )

    def chart(self):
        """A bar for each row that has a target, on a logarithmic scale around the best peer."""
        bars = [
            (row.title, self.ratios(row)[1])
            for row in self.samples
            if row.over_best or row.over_tomcat
        ]
        bars = [(title, ratio) for title, ratio in bars if ratio]
        even, step, height = 500, 70, 60 + 22 * len(bars)
        parts = [
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 860 {height}" font-family="sans-serif" font-size="12">',
            '<rect width="100%" height="100%" fill="white"/>',
            '<text x="10" y="20" font-weight="bold">How many times better hostel is than the best peer</text>',
        ]
        for power in range(-1, 5):
            x = even + power * step
            parts.append(f'<path d="M{x} 42V{height - 8}" stroke="{"#ddd" if power else "#555"}"/>')
            parts.append(f'<text x="{x}" y="36" text-anchor="middle">{2**power:g}×</text>')
        for index, (title, ratio) in enumerate(bars):
            y, length = 50 + 22 * index, max(-1.4, min(4.4, math.log2(ratio))) * step
            colour = "#1a7f5a" if ratio >= 1 else "#c2410c"
            parts += [
                f'<text x="10" y="{y + 12}">{escape(title)}</text>',
                f'<rect x="{even + min(0, length):.0f}" y="{y}" width="{abs(length):.0f}" height="15" fill="{colour}"/>',
                f'<text x="{even + max(0, length) + 5:.0f}" y="{y + 12}">{ratio:.3g}×</text>',
            ]
        return "\n".join([*parts, "</svg>\n"])
