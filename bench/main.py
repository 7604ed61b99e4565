"""Times OpenCL drivers side by side, checking every result. The first driver is the subject."""

import argparse
import json
import statistics
import sys
import tempfile
from pathlib import Path

import chart
import common
import growth
import measure
import varied
from measure import TIMED, Driver, Table
from workload import Launch

KERNELS = Path(__file__).with_name("kernels")
# Sizes of some common workloads that an interpreter can finish.
SMALL = {
    "black_scholes": 1 << 14,
    "gemm_tiled": 48,
    "mandelbrot": 64,
    "reduce_tree": 32,
    "saxpy": 1 << 16,
    "transpose": 256,
}


def show(title: str, table: Table, names: list[str]) -> None:
    print(f"\n{title:30}" + "".join(f"{name:>11}" for name in names) + f"{'lead':>8}")
    for label, row in table.items():
        cells = (f"{row[name]:11.2f}" if name in row else f"{'failed':>11}" for name in names)
        print(f"{label:30}{''.join(cells)}{measure.lead(row, names[0]):8.2f}")


def with_mean(table: Table, names: list[str]) -> Table:
    complete = [name for name in names if all(name in row for row in table.values())]
    mean = {name: statistics.geometric_mean(row[name] for row in table.values()) for name in complete}
    return table | {"geometric mean": mean}


def main() -> int:
    parser = argparse.ArgumentParser(prog="bench/run", description=__doc__)
    parser.add_argument("drivers", nargs="+", metavar="NAME=ICD[,VAR=VALUE...]")
    parser.add_argument("--only", nargs="+", help="suites or workloads to run; also 'overhead', 'growth' and 'small'")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--json", type=Path, help="write every figure to this file")
    parser.add_argument("--chart", type=Path, help="draw the leads in run time into this SVG file")
    options = parser.parse_args()

    def is_wanted(*labels: str) -> bool:
        return not options.only or any(label in options.only for label in labels)

    timed: dict[tuple[str, str], Table] = {}
    with tempfile.TemporaryDirectory() as scratch:
        drivers = [Driver(spec, Path(scratch)) for spec in options.drivers]
        overheads = measure.overheads(drivers, Path(scratch), options.rounds) if is_wanted("overhead") else {}

        def time(suite: str, file: Path, launch: Launch) -> None:
            for figure, row in zip(TIMED, measure.workload(file, launch, drivers, options.rounds), strict=True):
                timed.setdefault((suite, figure), {})[file.stem] = row

        for suite in common, varied:
            for file in sorted((KERNELS / suite.__name__).glob("*.cl")):
                if is_wanted(suite.__name__, file.stem):
                    time(suite.__name__, file, getattr(suite, file.stem)())
        for name, size in SMALL.items() if "small" in (options.only or []) else ():
            time("small", KERNELS / "common" / f"{name}.cl", getattr(common, name)(size))
        # Other drivers take very long over these.
        growth_tables = growth.tables(drivers) if "growth" in (options.only or []) else {}

    names = [driver.name for driver in drivers]
    tables = {f"{suite}: {figure}": with_mean(table, names) for (suite, figure), table in timed.items()}
    tables |= {"overhead": overheads} if overheads else {}
    tables |= growth_tables
    for title, table in tables.items():
        show(title, table, names)
    for (label, figure), table in timed.items():
        each = [measure.lead(row, names[0]) for row in table.values()]
        if figure == TIMED[0] and all(each):
            mean, won = statistics.geometric_mean(each), sum(lead >= 1 for lead in each)
            print(f"{label}: lead over each kernel's fastest peer {mean:.2f}, {won} won and {len(each) - won} lost")
    if options.json:
        options.json.write_text(json.dumps(tables, indent=1))
    if options.chart:
        runs = [item for (_, figure), table in timed.items() if figure == TIMED[0] for item in table.items()]
        leads = {name: lead for name, row in runs if (lead := measure.lead(row, names[0]))}
        options.chart.write_text(chart.draw(leads), encoding="utf-8")
    return int(not tables or any(names[0] not in row for table in tables.values() for row in table.values()))


if __name__ == "__main__":
    sys.exit(main())
