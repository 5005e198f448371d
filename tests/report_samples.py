"""Reports of any size for the tests of the renderers."""

import numpy as np

from rademacher.reports.document import Curve, CurveChart, Histogram, IntervalChart, Marker, Report, Table

HOSTILE_NAMES = [
    "<script>document.title='ran'</script>",
    '"><img src=x onerror="document.title=1">',
    "</style></svg></table><h1>out",
    r"cost $\frac{1$ and $x^$",
    "_underscore &amp; {braces} 100%",
    "\x1b[31mred\x00\u202eesrever\ud800",
    "W" * 5000 + "_seed=17",
    "a very long name with spaces, " * 20,
    "",
]


def sample_report(count, names=()):
    rng = np.random.default_rng(0)
    labels = [*names, *(f"gradient_boosting_depth={i % 7}_rate=0.{i}" for i in range(count))][:count]
    values = np.sort(rng.beta(30, 12, count))[::-1]
    lows, highs = values - 0.04, values + 0.035
    rows = [(name, f"{value:.3f}", f"{value - 0.04:.3f}") for name, value in zip(labels, values, strict=True)]
    sizes = np.geomspace(10, 10_000, 10)
    errors = sizes**-0.3
    return Report(
        title=f"The best of {count:,}",
        verdict=[
            f"{labels[0]} scored {values[0]:.3f}.",
            "With 95% confidence its true score is at least 0.712.",
        ],
        charts=[
            IntervalChart(
                title="Candidates",
                x_label="Score",
                labels=labels,
                values=values,
                lows=[-np.inf, *lows[1:]],
                highs=highs,
                marked=values > values[0] - 0.05,
                marked_label="Could be best",
                unmarked_label="Ruled out",
                markers=[Marker(label=labels[-1], value=0.712), Marker(label=labels[0], value=0.75)],
            ),
            Histogram(
                title=labels[0],
                x_label=labels[1],
                values=rng.binomial(500, 0.5, 2000) / 500,
                markers=[Marker(label="The winner", value=0.7)],
            ),
            CurveChart(
                title="Error by size",
                x_label="Rows",
                y_label=labels[0],
                log_x=True,
                curves=[
                    Curve(label=labels[0], xs=sizes, ys=errors, lows=errors * 0.8, highs=errors * 1.2),
                    Curve(label=labels[1], xs=[300], ys=[0.4], lows=[0.35], highs=[0.45]),
                ],
            ),
            CurveChart(
                title="Error by name",
                x_label="Candidate",
                y_label="Error",
                x_names=labels,
                curves=[
                    Curve(label=name, xs=range(count), ys=values + k) for k, name in enumerate(labels[:5])
                ],
            ),
        ],
        tables=[
            Table(
                title="Bounds",
                header=("Bound", "Status", "Method"),
                rows=[
                    ("0.712", "proved", "exact binomial tail, shared over all"),
                    ("0.75", "calibrated", "signs"),
                ],
                align="rll",
            ),
            Table(title="Candidates", header=("Candidate", "Score", "At least"), rows=rows, align="lrr"),
        ],
        assumptions=["The rows are independent.", labels[0]],
    )
