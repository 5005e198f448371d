"""Write diagnoses.csv: held-out probabilities of malignancy from twelve small models.

The data is the Breast Cancer Wisconsin (Diagnostic) set of Wolberg, Street and Mangasarian, as scikit-learn ships it.
"""

from pathlib import Path

import polars as pl
from sklearn.datasets import load_breast_cancer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import train_test_split
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier

X, is_benign = load_breast_cancer(return_X_y=True)
X_train, X_test, y_train, y_test = train_test_split(X, 1 - is_benign, test_size=0.7, random_state=0)
models = {f"logistic_C{c:g}": LogisticRegression(C=c) for c in (0.01, 0.1, 1, 10)}
models |= {f"neighbours_{k}": KNeighborsClassifier(k) for k in (1, 5, 15, 45)}
models |= {
    f"tree_depth{depth}": DecisionTreeClassifier(max_depth=depth, random_state=0) for depth in (1, 2, 3, 5)
}
columns = {"y_true": y_test}
for name, model in models.items():
    columns[name] = (
        make_pipeline(StandardScaler(), model).fit(X_train, y_train).predict_proba(X_test)[:, 1].round(4)
    )
pl.DataFrame(columns).write_csv(Path(__file__).with_name("diagnoses.csv"))
