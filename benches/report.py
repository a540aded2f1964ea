"""Turns the results into Markdown tables and an SVG chart."""

from collections.abc import Iterator
from typing import Any

from catalog import BENCHMARKS, CONTESTANTS, OLD_FILEDGE, SHARE_OF_SCRIPT, Benchmark

Timings = dict[str, dict[str, float]]
"""By trial: the fields of a `Timing`."""
Results = dict[str, Any]
"""`machine`, `scale`, `seed`, and under `timings` the `Timings` by benchmark and destination."""

DEST_TITLES = {"duckdb": "DuckDB", "sqlite": "SQLite", "postgres": "PostgreSQL"}
COLOURS = {"filedge": "#0969da", "script": "#8c959f", "dlt": "#d4a72c"}


def cells(results: Results) -> Iterator[tuple[Benchmark, str, Timings]]:
    for benchmark in BENCHMARKS:
        for dest in DEST_TITLES:
            if timings := results["timings"].get(benchmark.name, {}).get(dest):
                yield benchmark, dest, timings


def seconds(timings: Timings, trial: str) -> str:
    return f"{timings[trial]['seconds']:.3g}" if trial in timings else ""


def peak(timings: Timings, trial: str) -> str:
    return f"{timings[trial]['peak_mib']:.0f}" if trial in timings else ""


def ratio(timings: Timings, trial: str, base: str, per_byte: bool = False) -> str:
    def cost(name: str) -> float:
        return timings[name]["seconds"] / (timings[name]["input_bytes"] if per_byte else 1)

    return f"{cost(trial) / cost(base):.2f}" if trial in timings and base in timings else ""


def row(benchmark: Benchmark, dest: str, timings: Timings) -> dict[str, str]:
    """A line of a table, by heading."""
    if benchmark.aim is None:
        return (
            {"Workload": f"`{benchmark.name}`: {benchmark.title}", "Into": DEST_TITLES[dest]}
            | {f"Filedge {who}" if who == OLD_FILEDGE else who: seconds(timings, who) for who in CONTESTANTS}
            | {"filedge / script": ratio(timings, "filedge", "script")}
            | {"Aim": str(SHARE_OF_SCRIPT.get(benchmark.name, {}).get(dest, ""))}
            | {"dlt / filedge": ratio(timings, "dlt", "filedge"), "Peak MiB": peak(timings, "filedge")}
        )
    return {
        "Comparison": benchmark.title,
        "Into": DEST_TITLES[dest],
        "Seconds": seconds(timings, "subject"),
        "Against": seconds(timings, "base"),
        "Ratio": ratio(timings, "subject", "base", benchmark.per_byte),
        "Aim": f"{benchmark.aim:g}",
        "Peak MiB": peak(timings, "subject"),
    }


def markdown(results: Results) -> str:
    groups: dict[str, list[dict[str, str]]] = {}
    for benchmark, dest, timings in cells(results):
        groups.setdefault(benchmark.group, []).append(row(benchmark, dest, timings))
    shrunk = "" if results["scale"] == 1 else f" The sizes are {results['scale']:g} of those named."
    text = f"Seconds for the whole process, on {results['machine']}.{shrunk}\n"
    for group, rows in groups.items():
        headings = [heading for heading in rows[0] if any(row[heading] for row in rows)]
        lines = [headings, ["---", "---"] + ["--:"] * (len(headings) - 2)] + [[r[h] for h in headings] for r in rows]
        text += f"\n### {group.capitalize()}\n\n" + "".join(f"| {' | '.join(line)} |\n" for line in lines)
    return text


def chart(results: Results) -> str:
    """The core races, a panel each. A bar's length is its share of the longest in its panel."""
    left, top, width, height, longest = 190, 70, 230, 74, 150
    marks = ['<text x="16" y="26" font-weight="600">Seconds for the whole process; shorter is better</text>']
    for n, (who, colour) in enumerate(COLOURS.items()):
        marks.append(f'<rect x="{610 + n * 90}" y="15" width="12" height="12" fill="{colour}"/>')
        marks.append(f'<text x="{628 + n * 90}" y="26">{who}</text>')
    columns = {dest: left + n * width for n, dest in enumerate(DEST_TITLES)}
    marks += [f'<text x="{x}" y="{top - 12}" font-weight="600">{DEST_TITLES[d]}</text>' for d, x in columns.items()]

    rows: dict[str, int] = {}
    for benchmark, dest, timings in cells(results):
        raced = {who: timings[who]["seconds"] for who in COLOURS if who in timings}
        if benchmark.group != "core" or not raced:
            continue
        if benchmark.name not in rows:
            rows[benchmark.name] = top + len(rows) * height
            marks.append(f'<text x="16" y="{rows[benchmark.name] + 22}" font-weight="600">{benchmark.name}</text>')
            marks.append(f'<text x="16" y="{rows[benchmark.name] + 40}" font-size="11">{benchmark.title}</text>')
        for n, (who, taken) in enumerate(raced.items()):
            x, y, length = columns[dest], rows[benchmark.name] + n * 18, longest * taken / max(raced.values())
            marks.append(f'<rect x="{x}" y="{y}" width="{length:.1f}" height="15" fill="{COLOURS[who]}"/>')
            marks.append(f'<text x="{x + length + 6:.1f}" y="{y + 12}" font-size="12">{seconds(timings, who)}</text>')

    size = f'width="{left + 3 * width}" height="{top + len(rows) * height}"'
    opening = f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="13" fill="#1f2328">'
    return "\n".join([opening, f'<rect {size} fill="white"/>', *marks, "</svg>\n"])
