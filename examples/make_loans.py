"""Write loans.csv: 4,000 simulated loans, with a model's score and prediction.

The model does not know that self-employed borrowers under 35 default more often.
"""

from pathlib import Path

import numpy as np
import polars as pl

N = 4000
rng = np.random.default_rng(0)
age = rng.integers(20, 70, N)
income = np.round(rng.lognormal(3.8, 0.5, N))
employment = rng.choice(["salaried", "self-employed", "retired"], N, p=[0.65, 0.25, 0.1])
log_odds = rng.normal(-2, 3, N)
overlooked = (employment == "self-employed") & (age < 35)
score = np.round(1 / (1 + np.exp(-log_odds)), 3)
pl.DataFrame(
    {
        "id": np.arange(1, N + 1),
        "age": age,
        "income": pl.Series(np.where(rng.random(N) < 0.05, np.nan, income)).cast(pl.Int64, strict=False),
        "employment": employment,
        "region": rng.choice(["north", "south", "east", "west"], N),
        "score": score,
        "predicted": (score >= 0.5).astype(int),
        "defaulted": (log_odds + 4 * overlooked > rng.logistic(size=N)).astype(int),
    }
).write_csv(Path(__file__).with_name("loans.csv"))
