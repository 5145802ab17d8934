"""Figures, on matplotlib, which is imported only when one is drawn."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from .errors import InputError
from .records import Record, flat_rows

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

Row = Mapping[str, Any]

_MOST_PANELS = 24
_MOST_ARROWS = 100_000
_STYLES = ["-", "--", ":", "-."]


def sweep(results: Sequence[Record], x: str | None, y: str, ax: "Axes | None") -> "Figure":
    pairs = [(result, row) for result, row in zip(results, flat_rows(results)) if _is_number(row.get(y))]
    if not pairs:
        raise InputError(f"no point has a number in '{y}' to draw")
    rows = [row for _, row in pairs]
    column = _x_column(rows, x)
    # The keys that the axis stands for tell no curves apart.
    axis_keys = {None: (), "size_bytes": ("size", "count"), "count": ("size", "count"), "ranks": ("ranks", "nodes"),
                 "nodes": ("ranks", "nodes")}.get(column, (str(column).removeprefix("swept."),))
    series: dict[str, list[Row]] = {}
    for label, row in zip(_labels([result for result, _ in pairs], axis_keys), rows):
        series.setdefault(label, []).append(row)

    ax = ax or _new_axes()[0]
    ends = ("time_low_s", "time_high_s") if y == "time_s" else None
    if column is None:
        _bars(ax, [(label, row) for label, members in series.items() for row in members], y, ends)
    else:
        for number, (label, members) in enumerate(series.items()):
            _curve(ax, members, column, y, ends, number, label=_text(label), marker=".")
        _scale(ax, "x", column, [row[column] for row in rows])
        _scale(ax, "y", y, [row[y] for row in rows])
        _legend(ax)
    ax.set_title(_title(rows))
    return ax.figure


def thresholds(tables: Sequence[Record], ax: "Axes | None") -> "Figure":
    if not 1 <= len(tables) <= (1 if ax else _MOST_PANELS):
        raise InputError(f"{len(tables)} tables do not fit in this figure; draw one, as in tuning[0].plot()")
    panels = [ax] if ax else _new_axes(len(tables))
    for table, panel in zip(tables, panels):
        winners = list(dict.fromkeys(row.name for row in table.ranges))
        others = "others"
        for curve in table.curves:
            if curve.name in winners:
                _curve(panel, curve.points, "size_bytes", "time_s", None, winners.index(curve.name),
                       label=_text(curve.name))
            elif curve.points:
                _curve(panel, curve.points, "size_bytes", "time_s", None, 0, color="0.75", linewidth=0.8, zorder=1,
                       label=others)
                others = ""
        for row in table.ranges:
            panel.axvspan(max(row.from_bytes, 1), row.to_bytes + 1, color=f"C{winners.index(row.name) % 10}",
                          alpha=0.08, linewidth=0)
        for row in table.ranges[1:]:
            panel.axvline(row.from_bytes, color="0.3", linestyle=":", linewidth=1)
            panel.annotate(_bytes(row.from_bytes), (row.from_bytes, 0.98), xycoords=("data", "axes fraction"),
                           rotation=90, ha="right", va="top", fontsize="small")
        points = [point for curve in table.curves for point in curve.points]
        sizes = [point.size_bytes for point in points if point.size_bytes > 0]
        _scale(panel, "x", "size_bytes", sizes)
        _scale(panel, "y", "time_s", [point.time_s for point in points])
        if len(set(sizes)) > 1:
            panel.set_xlim(min(sizes), max(sizes))
        swept = [f"{key} {value}" for key, value in table.swept.items() if key not in table]
        panel.set_title(", ".join([_title([table]), *map(_text, swept)]))
        _legend(panel)
    return panels[0].figure


def comparison(points: Sequence[Record], ax: "Axes | None") -> "Figure":
    ax = ax or _new_axes()[0]
    x = "line" if any("step" in point for point in points) else "size_bytes"
    for number, name in enumerate(dict.fromkeys(point.series for point in points)):
        rows = [point for point in points if point.series == name]
        _curve(ax, rows, x, "predicted_s", ("predicted_low_s", "predicted_high_s"), number, label=_text(name))
        _curve(ax, rows, x, "measured_s", None, number, linestyle="", marker="o", markersize=4)
    _scale(ax, "x", x, [point[x] for point in points])
    _scale(ax, "y", "time_s", [point.measured_s for point in points])
    ax.set_title("Measured (dots) and predicted (lines)")
    ax.legend(loc="upper center", bbox_to_anchor=(0.5, -0.15), fontsize="small", frameon=False)
    return ax.figure


def rounds(schedule: Record, ax: "Axes | None") -> "Figure":
    arrows = [(number, message) for number, messages in enumerate(schedule.rounds, 1) for message in messages]
    if len(arrows) > _MOST_ARROWS:
        raise InputError(f"{len(arrows)} messages are too many to draw; use fewer ranks")
    ax = ax or _new_axes()[0]
    largest = max((message.bytes for _, message in arrows), default=0) or 1
    thickest = min(3.0, 40 / schedule.ranks)
    for index, phase in enumerate(dict.fromkeys(message.phase for _, message in arrows)):
        own = [(number, message) for number, message in arrows if message.phase == phase]
        color = f"C{index % 10}"
        ax.quiver([number - 0.45 for number, _ in own], [message.src for _, message in own], [0.9] * len(own),
                  [message.dst - message.src for _, message in own], angles="xy", scale_units="xy", scale=1,
                  units="dots", width=min(1.0, thickest), headwidth=7, headlength=9, headaxislength=8, color=color,
                  edgecolor=color, linewidth=[thickest * message.bytes / largest / 2 for _, message in own])
        ax.plot([], [], color=color, label=_text(phase))
    ax.set(xlim=(0.4, max(len(schedule.rounds), 1) + 0.6), ylim=(schedule.ranks - 0.5, -0.5), xlabel="round",
           ylabel="rank", title=_text(f"{schedule.algorithm} {schedule.collective}, {schedule.ranks} ranks".strip()))
    ax.locator_params(integer=True, min_n_ticks=1)
    ax.grid(axis="y", alpha=0.3)
    _legend(ax)
    return ax.figure


def terms(explanations: Sequence[Row], ax: "Axes | None") -> "Figure":
    if any("terms_s" not in row for row in explanations):
        raise InputError("a training step's time is drawn by the report of collsim.run()")
    ax = ax or _new_axes()[0]
    questions = list(dict.fromkeys(row["question"] for row in explanations))
    left = [0.0] * len(explanations)
    for term in explanations[0]["terms_s"]:
        widths = [row["terms_s"][term] for row in explanations]
        if any(widths):
            ax.barh(range(len(widths)), widths, left=left, label=_text(term))
            left = [start + width for start, width in zip(left, widths)]
    names = [row["algorithm"] + (f"\n{row['question']}" if len(questions) > 1 else "") for row in explanations]
    ax.set_yticks(range(len(names)), [_text(name) for name in names])
    ax.invert_yaxis()
    ax.set_title(_text(questions[0]) if len(questions) == 1 else "Where the time goes")
    _scale(ax, "x", "time_s", [0])
    _legend(ax)
    return ax.figure


def fit(fitted: Record, ax: "Axes | None") -> "Figure":
    ax = ax or _new_axes()[0]
    ax.axhline(1, color="0.3", linewidth=1)
    ax.plot(fitted.ratios_before, ".", label="before")
    ax.plot(fitted.ratios_after, ".", label="after")
    ax.set(xlabel="row", ylabel="predicted / measured", title="The rows that were fitted")
    _legend(ax)
    return ax.figure


def _new_axes(panels: int = 1) -> list["Axes"]:
    from matplotlib import pyplot

    from ._figure import ShownFigure

    columns = 1 if panels == 1 else 2
    lines = math.ceil(panels / columns)
    figure = pyplot.figure(figsize=(8 * columns, 4.5 * lines), layout="constrained", FigureClass=ShownFigure)
    # A notebook shows the value of a cell, and then every open figure again.
    if "inline" in pyplot.get_backend():
        pyplot.close(figure)
    return [figure.add_subplot(lines, columns, number + 1) for number in range(panels)]


def _is_number(value: object) -> bool:
    return isinstance(value, (int, float))


def _x_column(rows: Sequence[Row], asked: str | None) -> str | None:
    def usable(column: str) -> bool:
        return all(_is_number(row.get(column)) for row in rows)

    def column_of(key: str) -> str:
        return "size_bytes" if key == "size" else key if key in ("ranks", "nodes") else f"swept.{key}"

    if asked is not None:
        for column in (column_of(asked), asked):
            if usable(column):
                return column
        raise InputError(f"'{asked}' is not a swept key or a column with a number for every point")
    keys = dict.fromkeys(name.removeprefix("swept.") for row in rows for name in row if name.startswith("swept."))
    values = {column: len({row[column] for row in rows})
              for column in (column_of("size" if key == "count" else key) for key in keys) if usable(column)}
    varied = [column for column, count in values.items() if count > 1]
    return max(varied, key=lambda column: (column == "size_bytes", values[column])) if varied else None


def _labels(results: Sequence[Record], axis_keys: Iterable[str]) -> list[str]:
    """Each one's algorithm, and whatever else tells it from the others, but for those keys."""
    described = [{"collective": result.collective, "platform": result.platform,
                  **{key: result.get(key) for key in ("ranks",) if "nodes" not in result.swept}, **result.swept}
                 for result in results]
    keys = [key for key in dict.fromkeys(key for own in described for key in own)
            if key not in (*axis_keys, "algorithm") and len({own.get(key) for own in described}) > 1]
    return [", ".join(filter(None, [result.algorithm, *(f"{key.removeprefix('algorithm.')} {own[key]}"
                                                        for key in keys if key in own)])) or "time"
            for result, own in zip(results, described)]


def _title(rows: Sequence[Row]) -> str:
    def shared(name: str) -> Any:
        return rows[0].get(name) if all(row.get(name) == rows[0].get(name) for row in rows) else None

    size, ranks, platform = shared("size_bytes"), shared("ranks"), shared("platform")
    parts = [shared("collective"), size and _bytes(size), ranks and f"{ranks} ranks", platform and f"on {platform}"]
    return _text(", ".join(filter(None, parts)))


def _curve(ax: "Axes", rows: Iterable[Row], x: str, y: str, ends: tuple[str, str] | None, number: int,
           **style: Any) -> None:
    points = sorted((row for row in rows if row[y] is not None), key=lambda row: float(row[x]))
    style = {"color": f"C{number % 10}", "linestyle": _STYLES[number // 10 % len(_STYLES)], **style}
    ax.plot([row[x] for row in points], [row[y] for row in points], **style)
    if ends and (ranged := [row for row in points if row.get(ends[0]) is not None]):
        ax.fill_between(*([row[name] for row in ranged] for name in (x, *ends)), color=style["color"], alpha=0.15,
                        linewidth=0)


def _bars(ax: "Axes", bars: Sequence[tuple[str, Row]], y: str, ends: tuple[str, str] | None) -> None:
    ax.barh(range(len(bars)), [row[y] for _, row in bars])
    for place, (_, row) in enumerate(bars):
        if ends and row.get(ends[0]) is not None:
            ax.plot([row[end] for end in ends], [place, place], color="black", marker="|")
    ax.set_yticks(range(len(bars)), [_text(label) for label, _ in bars])
    ax.invert_yaxis()
    _scale(ax, "x", y, [0])


def _scale(ax: "Axes", which: str, column: str, values: Sequence[float]) -> None:
    """Names an axis and its unit, and makes it logarithmic if the values span more than a decade."""
    from matplotlib import ticker

    axis = getattr(ax, f"{which}axis")
    name = column.removeprefix("swept.")
    is_size = name.endswith("_bytes")
    is_time = name.endswith(("_s", "latency")) and not name.endswith("_per_s")
    is_count = name in ("ranks", "nodes")
    positive = [value for value in values if value > 0]
    if positive and max(positive) > 10 * min(positive):
        getattr(ax, f"set_{which}scale")("log", base=2 if is_size or is_count else 10, nonpositive="mask")
        axis.set_minor_formatter(ticker.NullFormatter())
    elif is_count:
        axis.set_major_locator(ticker.MaxNLocator(integer=True))
    if is_size:
        axis.set_major_formatter(lambda value, _: _bytes(value))
    elif is_time or name.endswith("bandwidth"):
        axis.set_major_formatter(ticker.EngFormatter("s" if is_time else "B/s"))
    else:
        axis.set_major_formatter(lambda value, _: f"{value:g}")
    axis.set_label_text(_text(name.removesuffix("_bytes").removesuffix("_s" if is_time else "")))
    axis.grid(alpha=0.3)


def _bytes(size: float) -> str:
    power = min(int(math.log2(max(size, 1)) // 10), 5)
    return f"{size / 1024**power:.4g} {['B', 'KiB', 'MiB', 'GiB', 'TiB', 'PiB'][power]}"


def _legend(ax: "Axes") -> None:
    if ax.get_legend_handles_labels()[0]:
        ax.legend(loc="upper left", bbox_to_anchor=(1, 1), fontsize="small", frameon=False)


def _text(text: str) -> str:
    """Matplotlib reads what stands between dollar signs as a formula."""
    return text.replace("$", r"\$")
