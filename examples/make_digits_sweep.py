"""Make digits_sweep.csv: which of 400 held-out digits each of 56 support vector machines gets right.

The images are scikit-learn's copy of the UCI optical digits (E. Alpaydin and C. Kaynak, 1998, CC BY 4.0).
"""

from itertools import product
from pathlib import Path

import numpy as np
import polars as pl
from sklearn.datasets import load_digits
from sklearn.svm import SVC

images, digits = load_digits(return_X_y=True)
order = np.random.default_rng(0).permutation(len(digits))
train, held_out = order[:150], np.sort(order[150:550])

table = {"id": held_out}
for cost, gamma in product([0.3, 1, 3, 10, 30, 100, 300], [0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.5, 1]):
    model = SVC(C=cost, gamma=gamma).fit(images[train] / 16, digits[train])
    table[f"C={cost} gamma={gamma}"] = (model.predict(images[held_out] / 16) == digits[held_out]).astype(int)
pl.DataFrame(table).write_csv(Path(__file__).with_name("digits_sweep.csv"))
