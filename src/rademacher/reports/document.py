"""What a result has to say, in a form that every renderer understands. All text is plain text."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class Table:
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    align: str  # "l" or "r" for each column
    screen_rows: int | None = None  # how many rows a terminal shows: None for all, 0 for no table
    is_folded: bool = False  # in Markdown, it is shown only on a click


@dataclass(frozen=True, kw_only=True)
class Marker:
    """A labelled line across a chart, at a value on its x axis."""

    label: str
    value: float


@dataclass(frozen=True, kw_only=True)
class Named:
    name: str = ""  # by which `plot` can be asked for this chart alone


@dataclass(frozen=True, kw_only=True)
class IntervalChart(Named):
    """One estimate and interval for each of 1 to 100,000 labels, the most important first."""

    title: str
    x_label: str
    labels: Sequence[str]
    values: Sequence[float]
    lows: Sequence[float]  # an end that is not finite is drawn open
    highs: Sequence[float]
    marked: Sequence[bool]
    marked_label: str
    unmarked_label: str
    is_whole: bool = False  # the values are whole numbers, such as ranks
    markers: Sequence[Marker] = ()


@dataclass(frozen=True, kw_only=True)
class Histogram(Named):
    title: str
    x_label: str
    values: Sequence[float]
    markers: Sequence[Marker] = ()


@dataclass(frozen=True, kw_only=True)
class Curve:
    """A line, with a band if `lows` and `highs` are given. A single point is drawn as a dot."""

    label: str
    xs: Sequence[float]
    ys: Sequence[float]
    lows: Sequence[float] | None = None
    highs: Sequence[float] | None = None


@dataclass(frozen=True, kw_only=True)
class CurveChart(Named):
    title: str
    x_label: str
    y_label: str
    curves: Sequence[Curve]
    crowd: Sequence[Curve] = ()  # thin grey lines behind the curves, under the label of the first
    log_x: bool = False
    x_names: Sequence[str] | None = None  # names for x = 0, 1, 2, ... when x is not a number
    markers: Sequence[Marker] = ()


@dataclass(frozen=True, kw_only=True)
class Scene:
    """One labelling of a chart's points."""

    signs: Sequence[int]
    shaded: Sequence[Sequence[tuple[float, float, float]]] = ()  # cells, each where every ax + by ≤ c
    missing: bool = False


@dataclass(frozen=True, kw_only=True)
class PointChart(Named):
    """Points in the plane, or on a line if `y_label` is empty. Several scenes are drawn small, side by side."""

    title: str
    x_label: str
    y_label: str
    points: Sequence[Sequence[float]]
    scenes: Sequence[Scene]
    plus_label: str
    minus_label: str


Chart = IntervalChart | Histogram | CurveChart | PointChart


@dataclass(frozen=True, kw_only=True)
class Report:
    title: str
    verdict: Sequence[str]  # a few plain sentences, the answer first
    tables: Sequence[Table] = ()
    charts: Sequence[Chart] = ()
    slow_charts: Iterable[Chart] = ()  # drawn first, and worked out only by the renderers that draw
    assumptions: Sequence[str] = ()
    answer_at: int = 0  # its place in the verdict, where something must be said before it
    has_more: bool = False  # it is a summary of a longer report
