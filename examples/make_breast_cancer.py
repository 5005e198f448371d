"""Write breast_cancer.csv: 569 tumours, 30 features and the diagnosis.

The data is Breast Cancer Wisconsin (Diagnostic), by W. H. Wolberg, W. N. Street and O. L. Mangasarian,
from the UCI Machine Learning Repository, as scikit-learn ships it.
"""

from pathlib import Path

import polars as pl
from sklearn.datasets import load_breast_cancer

data = load_breast_cancer()
frame = pl.DataFrame(data.data, schema=[name.replace(" ", "_") for name in data.feature_names])
frame = frame.with_columns(diagnosis=pl.Series(data.target_names[data.target]))
frame.write_csv(Path(__file__).with_name("breast_cancer.csv"))
