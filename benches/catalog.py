"""Every benchmark: the races against the peers, and the comparisons of filedge with itself."""

from dataclasses import dataclass, replace

import shapes
from destinations import NAMES
from feeds import Feed

OLD_FILEDGE = "0.6.0"
CONTESTANTS = ("filedge", "script", "dlt", OLD_FILEDGE)
RUN = "run --dir {files} --config pipeline.yaml --audit-db-url sqlite:///audit.db"


@dataclass(frozen=True)
class Trial:
    """One process to time, in a site that has loaded the feed's snapshot."""

    feed: Feed
    who: str = "filedge"
    arguments: str = RUN
    settings: str = "{}"
    """YAML that extends the pipeline."""
    loaded: bool = False
    """Whether the site has loaded the feed's changes too."""


@dataclass(frozen=True)
class Benchmark:
    name: str
    group: str
    title: str
    trials: dict[str, Trial]
    dests: tuple[str, ...] = NAMES
    aim: float | None = None
    """In a comparison: the most that the second trial should cost, as a multiple of the first."""
    per_byte: bool = False


def race(name: str, group: str, title: str, feed: Feed, old_filedge: bool = False) -> Benchmark:
    trials = {who: Trial(feed, who) for who in CONTESTANTS if old_filedge or who != OLD_FILEDGE}
    return Benchmark(name, group, title, trials)


def compare(name: str, group: str, title: str, base: Trial, subject: Trial, aim: float) -> Benchmark:
    return Benchmark(name, group, title, {"base": base, "subject": subject}, aim=aim)


SHARE_OF_SCRIPT = {
    "big": {"duckdb": 1.15, "sqlite": 0.6, "postgres": 0.85},
    "many": {"duckdb": 0.7, "sqlite": 0.5, "postgres": 0.7},
    "tick": {"duckdb": 0.5, "sqlite": 0.4, "postgres": 0.4},
    "debezium": {"duckdb": 1.3, "sqlite": 0.8, "postgres": 1.0},
}
"""The most that filedge should take of the script's time, by race and destination."""

BIG = Feed()
TICK = Feed(changes=1_000)
MANY = Feed(changes=200_000, files=1_000)
DEBEZIUM = Feed(rows=200_000, changes=500_000, files=5, format="debezium")
MEDIUM = Feed(rows=200_000, changes=500_000)

RACES = [
    race("big", "core", "1M changes in one file", BIG, old_filedge=True),
    race("many", "core", "1,000 files of 200 changes", MANY, old_filedge=True),
    race("tick", "core", "1,000 changes", TICK, old_filedge=True),
    race("debezium", "core", "500,000 Debezium messages", DEBEZIUM),
    race("small", "inputs", "20,000 changes", Feed(rows=8_000, changes=20_000), old_filedge=True),
    race("csv", "inputs", "1M changes as CSV", Feed(format="csv")),
    race("parquet", "inputs", "1M changes as Parquet", Feed(format="parquet")),
    race("gzip", "inputs", "1M changes, gzipped", Feed(gzip=True)),
    race("append", "inputs", "1M rows appended", Feed(append=True)),
    race("wide", "shapes", "200 columns", Feed(rows=10_000, changes=25_000, shape=shapes.TWO_HUNDRED_COLUMNS)),
    race("large-values", "shapes", "100 KB values", Feed(rows=800, changes=2_000, shape=shapes.LARGE_VALUES)),
    race("hot-key", "shapes", "nine changes in ten to one key", replace(MEDIUM, hot_key=True)),
    race("uuid-key", "shapes", "a UUID key", replace(MEDIUM, shape=shapes.UUID_KEY)),
    race("three-part-key", "shapes", "a key of three parts", replace(MEDIUM, shape=shapes.THREE_PART_KEY)),
    race("decimals-json", "shapes", "decimal and JSON columns", replace(MEDIUM, shape=shapes.DECIMALS_AND_JSON)),
    race("deletes", "shapes", "nine deletes in ten", replace(MEDIUM, deletes_in_ten=9)),
    race("first-load", "shapes", "a first load into an empty table", replace(MEDIUM, rows=0)),
    race("tables", "shapes", "50 tables in one Debezium feed", replace(DEBEZIUM, tables=50)),
]

SEQUENCE = "cdc: {ordering: sequence}"
OWN_SQL = """
columns: [{dest: domain, type: string, sql: "split_part(email, '@', 2)"}]
where: visits < 1000
checks: {solvent: balance >= 0}
"""
FIRST_LOAD = Feed(rows=0)
VERIFY = Trial(FIRST_LOAD, arguments=RUN.replace("run", "verify", 1), loaded=True)
HISTORY = Trial(BIG, settings="cdc: {history_table: history}")
BAD_LAST_LINE = Trial(Feed(bad_last_line=True))

FEATURES = [
    compare("sequence", "features", "`sequence` against `path`", Trial(BIG), Trial(BIG, settings=SEQUENCE), 1.3),
    compare(
        "sql", "features", "A computed column, `where` and a check", Trial(BIG), Trial(BIG, settings=OWN_SQL), 1.15
    ),
    compare("history", "features", "A history table", Trial(BIG), HISTORY, 2.5),
    compare("verify", "features", "`verify` against the run", Trial(FIRST_LOAD), VERIFY, 1.5),
    compare("bad-line", "features", "Reporting a bad last line, against loading", Trial(BIG), BAD_LAST_LINE, 2),
]


def per_byte(name: str, subject: Trial) -> Benchmark:
    comparison = compare(f"format-{name}", "formats", f"`{name}` against bare Debezium", Trial(DEBEZIUM), subject, 1.5)
    return replace(comparison, title=f"{comparison.title}, per byte", dests=("duckdb",), per_byte=True)


FORMATS = [
    *(
        per_byte(f, Trial(replace(DEBEZIUM, format=f)))
        for f in ("canal", "maxwell", "ogg", "wal2json", "dms", "fivetran")
    ),
    per_byte("debezium-with-schema", Trial(Feed(rows=50_000, changes=125_000, files=5, format="debezium-with-schema"))),
    per_byte("kafka-connect", Trial(replace(DEBEZIUM, format="kafka-connect", deletes_in_ten=0))),
    per_byte("changes", Trial(DEBEZIUM, arguments="changes {each_file} --format debezium --to ndjson")),
]


def tenfold_site(command: str, arguments: str, files: int) -> Benchmark:
    base = Trial(Feed(rows=0, changes=100_000, files=files), arguments=f"{command} {arguments}", loaded=True)
    grown = replace(base, feed=Feed(rows=0, changes=1_000_000, files=files * 10 if files > 1 else 1))
    return replace(
        compare(command, "commands", f"`{command}` on ten times as much", base, grown, 10), dests=("sqlite",)
    )


LARGE_TABLE = replace(TICK, rows=4_000_000)
LIMITED = f"{RUN} --memory-limit 1GB"
IDLE = Trial(Feed(rows=0, changes=50_000, files=50_000), loaded=True)
FIND = replace(IDLE, who="find", arguments="{files} -type f -printf '%s %T@\\n'", loaded=False)

SCALE = [
    compare("large-table", "scale", "`tick` into a table ten times as large", Trial(TICK), Trial(LARGE_TABLE), 1.5),
    compare(
        "large-table-sequence",
        "scale",
        "The same under `sequence`",
        Trial(TICK, settings=SEQUENCE),
        Trial(LARGE_TABLE, settings=SEQUENCE),
        1.5,
    ),
    compare(
        "more-files",
        "scale",
        "10,000 new files against 1,000",
        Trial(MANY),
        Trial(Feed(changes=2_000_000, files=10_000)),
        12,
    ),
    compare(
        "ten-million",
        "scale",
        "10M changes against 1M, under `--memory-limit 1GB`",
        Trial(BIG, arguments=LIMITED),
        Trial(Feed(rows=4_000_000, changes=10_000_000), arguments=LIMITED),
        12,
    ),
    replace(compare("idle", "scale", "Nothing new in 50,000 files, against `find`", FIND, IDLE, 3), dests=("sqlite",)),
]

COMMANDS = [
    tenfold_site("status", "--audit-db-url sqlite:///audit.db", 5_000),
    tenfold_site("export-audit", "--audit-db-url sqlite:///audit.db --output audit.html", 5_000),
    tenfold_site("validate", "{each_file} --config pipeline.yaml", 1),
    tenfold_site("init", "{files} --dest sqlite:///new.db --keys customer_id --output new.yaml", 500),
]

BENCHMARKS = RACES + FEATURES + FORMATS + SCALE + COMMANDS
