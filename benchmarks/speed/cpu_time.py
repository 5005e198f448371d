"""Timing by the processor's time, which other work on the machine disturbs far less than the clock's."""

import resource
import time


def _spent():
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def least_seconds(call):
    """The least of 3 to 15 runs, commands included. A first run may compile, so only one of over 6 s stands alone."""
    times = []
    while len(times) < 15 and sum(times) < 6 and (len(times) < 3 or sum(times[1:]) < 0.6):
        started = _spent()
        call()
        times.append(_spent() - started)
    return min(times)


def print_cpu_races(races):
    print("| Job | CPU seconds | Fastest peer, times slower | Ours over the floor |\n" + "|---" * 4 + "|")
    for race in races:
        ours, cells = least_seconds(race.ours), []
        for calls, power in ((race.peers, 1), (race.floor, -1)):
            times = {name: least_seconds(call) * race.scale.get(name, 1) for name, call in calls.items()}
            best = min(times, key=times.get, default=None)
            cells.append(f"{(times[best] / ours) ** power:,.2f}x {best}" if best else "")
        print(f"| {race.name} | {ours:.3g} | {' | '.join(cells)} |", flush=True)
