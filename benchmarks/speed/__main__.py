"""Time every call and command against its peers, at its usual size and at ten times that."""

import argparse
import os
from importlib import import_module

from benchmarks import speed
from benchmarks.harness import print_races, topics
from benchmarks.speed.cpu_time import print_cpu_races

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    every_topic = [topic for topic in topics(speed) if topic != "cpu_time"]
    parser.add_argument("topics", nargs="*", help=f"any of {', '.join(every_topic)}; all by default")
    parser.add_argument("--sizes", type=int, nargs="+", default=[1, 10])
    parser.add_argument("--only", default="", help="time just the jobs whose names contain this")
    parser.add_argument("--cpu", action="store_true", help="processor time on one core (Linux); no memory")
    arguments = parser.parse_args()
    if arguments.cpu:
        os.sched_setaffinity(0, [max(os.sched_getaffinity(0))])
        os.environ["OPENBLAS_NUM_THREADS"] = os.environ["OMP_NUM_THREADS"] = "1"
    show = print_cpu_races if arguments.cpu else print_races
    os.environ["RADEMACHER_PROGRESS"] = "0"
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # commands are timed as installed, with their bytecode
    for size in arguments.sizes:
        for topic in arguments.topics or every_topic:
            print(f"\n### {topic}, size {size}\n", flush=True)
            races = import_module(f"{speed.__name__}.{topic}").races(size)
            show(race for race in races if arguments.only in race.name)
