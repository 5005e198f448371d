"""Time every call and command against its peers, at its usual size and at ten times that."""

import argparse
import os
from importlib import import_module

from benchmarks import speed
from benchmarks.harness import print_races, topics

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("topics", nargs="*", help=f"any of {', '.join(topics(speed))}; all by default")
    parser.add_argument("--sizes", type=int, nargs="+", default=[1, 10])
    parser.add_argument("--only", default="", help="time just the jobs whose names contain this")
    arguments = parser.parse_args()
    os.environ["RADEMACHER_PROGRESS"] = "0"
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # commands are timed as installed, with their bytecode
    for size in arguments.sizes:
        for topic in arguments.topics or topics(speed):
            print(f"\n### {topic}, size {size}\n", flush=True)
            races = import_module(f"{speed.__name__}.{topic}").races(size)
            print_races(race for race in races if arguments.only in race.name)
