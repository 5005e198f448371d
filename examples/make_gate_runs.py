"""Write main.csv and pr.csv: two simulated runs of an assistant on 1,500 questions from five tasks.

The second run is a little better on four tasks, and much worse on law.
"""

from pathlib import Path

import numpy as np
import polars as pl

N = 1500
rng = np.random.default_rng(0)
task = np.repeat(["code", "history", "law", "maths", "travel"], N // 5)
difficulty, length = rng.random(N), rng.lognormal(-0.4, 0.45, N)
for name, skill in (("main", 0.8), ("pr", np.where(task == "law", 0.68, 0.85))):
    pl.DataFrame(
        {
            "id": [f"q{k}" for k in range(N)],
            "task": task,
            "correct": (difficulty + rng.normal(0, 0.04, N) < skill).astype(int),
            "refused": (rng.random(N) < 0.015).astype(int),
            "latency": np.round(length * rng.lognormal(0, 0.2, N), 2),
        }
    ).write_csv(Path(__file__).with_name(f"{name}.csv"))
