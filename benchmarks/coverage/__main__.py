"""Run every coverage study, and exit with 1 if any figure falls short of its confidence."""

import argparse
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor

from benchmarks import coverage
from benchmarks.harness import all_tallies, print_tallies, topics


def print_summary(tallies):
    figures = defaultdict(list)
    for tally in tallies:
        figures[tally.figure, tally.status].append(tally)
    print("\n| Figure | Status | Settings | Lowest coverage | Where | Short |\n" + "|---" * 6 + "|")
    for (figure, status), group in figures.items():
        worst, short = (
            min(group, key=lambda tally: tally.coverage - tally.nominal),
            sum(tally.falls_short for tally in group),
        )
        runs = "exact" if worst.is_exact else f"{worst.runs:,} runs"
        print(
            f"| {figure} | {status} | {len(group)} | {worst.coverage:.1%} ({runs}) | {worst.setting} | {short} |"
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("topics", nargs="*", help=f"any of {', '.join(topics(coverage))}; all by default")
    parser.add_argument("--effort", type=float, default=1.0, help="scales the number of runs")
    arguments = parser.parse_args()
    everything = []
    with ProcessPoolExecutor() as pool:
        for tallies in pool.map(
            all_tallies, [(topic, arguments.effort) for topic in arguments.topics or topics(coverage)]
        ):
            print_tallies(tallies)
            everything += tallies
    print_summary(everything)
    raise SystemExit(any(tally.falls_short for tally in everything))
