"""Run the chosen parts. Each has ``NAMES``, and a ``run`` that returns one entry's figures."""

import argparse
import warnings
from pathlib import Path

import pandas as pd

import benchmarks
from benchmarks import calls, jobs, machine, scale

PARTS = {"jobs": jobs, "calls": calls, "scale": scale, "machine": machine}


def save(rows: list[dict[str, str]], path: Path, names: list[str]) -> None:
    """Replace one entry's rows in a CSV file, whose first column names the entries."""
    table = pd.DataFrame(rows)
    key = table.columns[0]
    if path.exists():
        saved = pd.read_csv(path, dtype=str)
        table = pd.concat([saved[~saved[key].isin(table[key])], table])
    table.sort_values(key, key=lambda c: c.map(names.index), kind="stable").to_csv(
        path, index=False
    )


def main() -> None:
    parser = argparse.ArgumentParser(
        "python -m benchmarks",
        description=benchmarks.__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("part", nargs="?", choices=PARTS, help="default: all")
    parser.add_argument("names", nargs="*", metavar="NAME", help="entries of it (default: all)")
    parser.add_argument("--save", type=Path, help="a folder with a CSV file for each part")
    options = parser.parse_args()
    known = PARTS[options.part].NAMES if options.part else []
    if unknown := [name for name in options.names if name not in known]:
        parser.error(f"{options.part} has no {unknown[0]!r}; choose from {', '.join(known)}")

    # Printing warnings would be timed too. A peer that stops early shows it in its score.
    warnings.simplefilter("ignore")
    for title in [options.part] if options.part else PARTS:
        part = PARTS[title]
        for name in options.names or part.NAMES:
            rows = part.run(name)
            print(f"\n{pd.DataFrame(rows).to_string(index=False)}", flush=True)
            if options.save:
                save(rows, options.save / f"{title}.csv", part.NAMES)


if __name__ == "__main__":
    main()
