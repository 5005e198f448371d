"""A panel as HTML and inline SVG. Places are percentages, so a chart narrows and its text does not."""

from collections.abc import Iterator
from html import escape

import numpy as np

from rademacher.arrays import Array
from rademacher.reports.drawing.axes import Axis
from rademacher.reports.drawing.labels import shortened
from rademacher.reports.drawing.shapes import Areas, Dots, Key, Line, Panel, Pen

_LONGEST_TEXT = 300
_TAIL = 10  # the characters of a long name that show however narrow its column is
_ARROWS = {"left": "M7-4 0 0l7 4z", "right": "M-7-4 0 0l-7 4z"}
_KEY_LINES = {"line": "M0 8h24", "dot": "M0 8h24", "rule": "M12 0v16"}


def markup(text: str, most: int = _LONGEST_TEXT) -> str:
    """Text that stays text in an element or a quoted attribute."""
    return escape(shortened(text, most))


def figure(panel: Panel) -> str:
    if panel.row_details:
        opening = f'<div class="rad-plot rad-rows" style="--rows:{len(panel.row_details)}">'
        side = "".join(map(_row_name, (name for _, name in panel.y.ticks), panel.row_details))
    else:
        style = "" if panel.height == 1 else f' style="--height:{250 * panel.height:.0f}px"'
        opening = f'<p class="rad-y-label">{markup(panel.y.label)}</p><div class="rad-plot"{style}>'
        side = "".join(
            f'<span style="--at:{1 - panel.y.fraction(at):.4f}">{markup(text)}</span>'
            for at, text in panel.y.ticks
        )
    legend = "".join(_key(key) for key in panel.legend if key.label)
    return (
        f'<figure><h2>{markup(panel.title)}</h2><ul class="rad-legend">{legend}</ul>{opening}'
        f'<svg class="rad-canvas" role="img" aria-label="{markup(panel.title)}">'
        f"{''.join(_canvas(panel))}</svg>"
        f'<div class="rad-side">{side}</div><div class="rad-ticks">{"".join(_x_ticks(panel.x))}</div>'
        f'<p class="rad-x-label">{markup(panel.x.label)}</p></div></figure>'
    )


def _row_name(name: str, details: str) -> str:
    cut = len(name) - _TAIL if len(name) > 2 * _TAIL else len(name)
    return (
        f'<div title="{markup(name)}: {markup(details)}">'
        f"<span>{markup(name[:cut])}</span><span>{markup(name[cut:])}</span></div>"
    )


def _x_ticks(axis: Axis) -> Iterator[str]:
    places = 100 * axis.fraction([at for at, _ in axis.ticks])
    room = np.diff(places).min(initial=30)
    for place, (_, text) in zip(places, axis.ticks, strict=True):
        style = f"margin-left:{place - room / 2:.2f}%;width:{room:.2f}%"
        yield f'<span style="{style}">{markup(text, 40)}</span>'


def _canvas(panel: Panel) -> Iterator[str]:
    across = panel.x.fraction([at for at, _ in panel.x.ticks])
    down = 1 - panel.y.fraction([] if panel.row_details else [at for at, _ in panel.y.ticks])
    grid = [f"M{100 * x:.2f} 0v100" for x in across] + [f"M0 {100 * y:.2f}h100" for y in down]
    yield _stretched("".join(grid), 'class="rad-grid"')
    for shape in panel.shapes:
        xs, ys = 100 * panel.x.fraction(shape.xs), 100 * (1 - panel.y.fraction(shape.ys))
        if isinstance(shape, Line):
            yield _stretched(_path(xs, ys), _stroke(shape.pen))
        elif isinstance(shape, Areas):
            paint = f'fill="{shape.pen.colour}" fill-opacity="{shape.opacity}"'
            yield _stretched("".join(map(_path, xs, ys)), paint)
        else:
            yield from _dots(shape, xs, ys)


def _stretched(path: str, paint: str) -> str:
    return f'<svg viewBox="0 0 100 100" preserveAspectRatio="none"><path d="{path}" {paint}/></svg>'


def _path(xs: Array, ys: Array) -> str:
    """Lines through the points, lifted at each NaN."""
    known = ~np.isnan(xs + ys)
    joined = np.concatenate([[False], known[:-1]])[: known.size]
    points = zip(joined[known], xs[known], ys[known], strict=True)
    return "".join(f"{'L' if join else 'M'}{x:.2f} {y:.2f}" for join, x, y in points)


def _stroke(pen: Pen) -> str:
    dashes, width = " ".join(map(str, pen.dashes)) or "none", 0.6 if pen.thin else 2
    return f'fill="none" stroke="{pen.colour}" stroke-width="{width}" stroke-dasharray="{dashes}"'


def _dot(pen: Pen, x: str, y: str) -> str:
    paint = 'class="rad-hollow"' if pen.hollow else f'fill="{pen.colour}"'
    return f'<circle cx="{x}" cy="{y}" r="3.5" stroke="{pen.colour}" stroke-width="2" {paint}/>'


def _dots(dots: Dots, xs: Array, ys: Array) -> Iterator[str]:
    known = ~np.isnan(xs + ys)
    for x, y in zip(xs[known], ys[known], strict=True):
        if dots.pointing:
            arrow = f'<path d="{_ARROWS[dots.pointing]}" fill="{dots.pen.colour}"/>'
            yield f'<svg x="{x:.2f}%" y="{y:.2f}%">{arrow}</svg>'
        else:
            yield _dot(dots.pen, f"{x:.2f}%", f"{y:.2f}%")


def _key(key: Key) -> str:
    symbol = f'<path d="{_KEY_LINES[key.symbol]}" {_stroke(key.pen)}/>'
    if key.symbol == "dot":
        symbol += _dot(key.pen, "12", "8")
    return f'<li><svg width="24" height="16" aria-hidden="true">{symbol}</svg>{markup(key.label)}</li>'
