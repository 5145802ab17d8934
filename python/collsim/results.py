"""What the commands return. Fields have the names of the command line's JSON."""

import html
import json
import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, SupportsIndex, overload

from . import _core, algorithms, plots
from ._arguments import PathLike
from ._process import in_child
from .errors import InputError
from .records import Record, Records, frame_of

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure
    from pandas import DataFrame

# A notebook's page replays points again, which is worth a wait only if someone asks for it.
_MOST_MESSAGES_SHOWN = 200_000
_MOST_LINES_SHOWN = 200


@dataclass(frozen=True)
class Origin:
    """What results came from, so that they are drawn with the algorithms as those were then."""

    arguments: list[bytes]
    definitions: tuple[algorithms.Definition, ...] = field(default_factory=algorithms.defined)
    folder: str = field(default_factory=os.getcwd)

    def again(self, work: Callable[[], str]) -> str:
        def in_folder() -> str:
            os.chdir(self.folder)
            return work()
        return in_child(in_folder, self.definitions, quiet=True)


class _Shown:
    """Prints as the command line does, and in a notebook shows that text and the page, if there is one."""

    _text: str

    def __repr__(self) -> str:
        return self._text.rstrip("\n")

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(repr(self))

    def _inline_page(self) -> str | None:
        return None

    def _repr_html_(self) -> str:
        lines = repr(self).splitlines()
        if len(lines) > _MOST_LINES_SHOWN:
            lines[_MOST_LINES_SHOWN:] = [f"... and {len(lines) - _MOST_LINES_SHOWN} more lines, which print() shows"]
        text = '<pre style="white-space: pre; overflow-x: auto">' + html.escape("\n".join(lines)) + "</pre>"
        try:
            page = self._inline_page()
        except InputError as error:
            return f"{text}<p>No figures: {html.escape(str(error))}</p>"
        if page is None:
            return text
        return (f'{text}<iframe title="collsim report" sandbox="allow-scripts allow-downloads" '
                f'srcdoc="{html.escape(page)}" '
                'style="width: 100%; height: 640px; border: 1px solid #ccc; resize: vertical"></iframe>')


class _Reported(_Shown):
    def _page(self) -> str:
        raise NotImplementedError

    def _inline_page(self) -> str | None:
        return self._page()

    def report(self, path: PathLike) -> None:
        """Writes the HTML page that the command line's --report writes."""
        Path(path).write_text(self._page(), encoding="utf-8")


class Schedule(_Shown, Record):
    """One point's operations. `rounds` lists the messages of each round that has any."""

    collective: str
    algorithm: str
    ranks: int
    rounds: list[Records[Record]]
    error: str | None

    def __init__(self, fields: Mapping[str, Any], text: str) -> None:
        super().__init__(fields)
        self._text = text

    def to_pandas(self) -> "DataFrame":
        """A row for each message: its round, phase, src, dst and bytes."""
        return frame_of({"round": number, **message}
                        for number, messages in enumerate(self.rounds, 1) for message in messages)

    def plot(self, ax: "Axes | None" = None) -> "Figure":
        """An arrow for each message, round by round; thicker ones carry more."""
        return plots.rounds(self, ax)


class Result(_Reported, Record):
    """One point. The usual fields are declared here; keys() lists all that it has."""

    platform: str
    nodes: int
    ranks: int
    library: str
    collective: str
    algorithm: str
    selected: str
    settings: Record
    swept: Record
    size_bytes: int
    count: int
    verified: bool
    time_s: float
    time_low_s: float | None
    time_high_s: float | None
    algbw_GBps: float
    busbw_GBps: float
    messages: int
    bytes_sent: int
    imbalance: Record
    warning: str | None
    skipped: str | None
    error: str | None

    def __init__(self, fields: Mapping[str, Any], origin: Origin | None = None, point: int = 0) -> None:
        super().__init__(fields)
        self._origin = origin
        self._point = point

    def __reduce__(self) -> tuple[Any, ...]:
        return Result, (dict(self),)  # without the algorithms, which pickle may be unable to name

    def __repr__(self) -> str:
        return repr(Results([self]))

    def _page(self) -> str:
        return Results([self])._page()

    def _inline_page(self) -> str | None:
        return Results([self])._inline_page()

    def to_pandas(self) -> "DataFrame":
        """A frame of one row."""
        return frame_of([self])

    def schedule(self) -> Schedule:
        """The rounds that were timed."""
        origin = _origin_of([self])
        answer = json.loads(origin.again(lambda: _core.schedule(origin.arguments, self._point)))
        return Schedule(answer["data"], answer["text"])

    def plot(self, ax: "Axes | None" = None) -> "Figure":
        """Draws its schedule's rounds."""
        return self.schedule().plot(ax)


def _origin_of(results: list[Result]) -> Origin:
    origin = results[0]._origin if results else None
    if origin is None or any(result._origin is not origin for result in results):
        raise InputError("only the results of one run in this session can be drawn in detail")
    return origin


class Results(_Reported, Records[Result]):
    """The points of a scenario, in its order."""

    @overload
    def __getitem__(self, index: SupportsIndex, /) -> Result: ...

    @overload
    def __getitem__(self, index: slice, /) -> "Results": ...

    def __getitem__(self, index: SupportsIndex | slice, /) -> "Result | Results":
        return Results(super().__getitem__(index)) if isinstance(index, slice) else super().__getitem__(index)

    def __repr__(self) -> str:
        if not any(result.time_s is not None for result in self):
            return "\n".join(map(_verdict, self)) or "no results"
        return _core.table_of_results(json.dumps(self)).rstrip("\n")

    def _page(self) -> str:
        origin = _origin_of(self)
        if all(result.time_s is None for result in self):
            raise InputError("these points have no time to draw; collsim.run() gives them one")
        points = [result._point for result in self]
        return origin.again(lambda: _core.page_of_results(origin.arguments, points, json.dumps(self)))

    def _inline_page(self) -> str | None:
        if all(result.time_s is None for result in self):
            return None
        if max(result.messages or 0 for result in self) > _MOST_MESSAGES_SHOWN:
            raise InputError('these runs are large; .report("FILE.html") draws them')
        return self._page()

    def plot(self, x: str | None = None, y: str = "time_s", ax: "Axes | None" = None) -> "Figure":
        """A curve for each algorithm, with its range shaded; or bars, if no number was swept.

        x: a swept key or a column of to_pandas(); by default the size, or else the key with the most values.
        y: a column, such as "busbw_GBps".
        """
        return plots.sweep(self, x, y, ax)


def _verdict(result: Result) -> str:
    swept = "".join(f", {key} {value}" for key, value in result.swept.items() if key not in ("algorithm", "collective"))
    subject = " ".join(filter(None, [result.algorithm, result.collective])) or "program"
    if result.skipped or result.error:
        return f"{'skipped' if result.skipped else 'error'}: {subject}{swept}: {result.skipped or result.error}"
    return f"ok: {subject}{swept}" + ("" if result.verified else " (no deadlock; its data flow was not verified)")


class Explanations(_Shown, Records[Record]):
    """For each job, its `question`, the `explanations` of its algorithms, and a `verdict`; or else training steps."""

    def __init__(self, cases: Iterable[Mapping[str, Any]], text: str) -> None:
        super().__init__(map(Record, cases))
        self._text = text

    def _rows(self) -> list[Mapping[str, Any]]:
        return [{"question": case.get("question"), **row} for case in self for row in case.get("explanations", [case])]

    def to_pandas(self) -> "DataFrame":
        """A row for each algorithm of each job."""
        return frame_of(self._rows())

    def plot(self, ax: "Axes | None" = None) -> "Figure":
        """A bar for each algorithm, split by what its time is spent on."""
        return plots.terms(self._rows(), ax)


class TuningTable(Record):
    """The thresholds of one collective on one job, and the `curves` of the candidates' times."""

    platform: str | None
    library: str
    collective: str
    nodes: int
    ranks: int
    swept: Record
    ranges: Records[Record]
    curves: Records[Record]

    def _rows(self) -> list[Mapping[str, Any]]:
        labels = {name: value for name, value in self.items() if name not in ("ranges", "curves", "default")}
        return [{**labels, **row} for row in self.ranges]

    def to_pandas(self) -> "DataFrame":
        """A row for each range of sizes."""
        return frame_of(self._rows())

    def plot(self, ax: "Axes | None" = None) -> "Figure":
        """The winners' times by size, with the thresholds between them."""
        return plots.thresholds([self], ax)


class Tuning(_Reported, Records[TuningTable]):
    """A table for each job."""

    def __init__(self, tables: Iterable[TuningTable], text: str, warnings: list[str]) -> None:
        super().__init__(tables)
        self._text = text
        self._warnings = warnings

    def _page(self) -> str:
        return _core.page_of_tables(json.dumps(self), self._warnings)

    def to_pandas(self) -> "DataFrame":
        """A row for each range of each table."""
        return frame_of(row for table in self for row in table._rows())

    def plot(self, ax: "Axes | None" = None) -> "Figure":
        """A panel for each table: the winners' times by size, with the thresholds between them."""
        return plots.thresholds(self, ax)


class Comparison(_Reported, Record):
    """Predicted beside measured: the `points`, and their errors."""

    median_error: float
    points: Records[Record]

    def __init__(self, fields: Mapping[str, Any], text: str, warnings: list[str]) -> None:
        super().__init__(fields)
        self._text = text
        self._warnings = warnings

    def _page(self) -> str:
        if not self.points:
            raise InputError("there are no predictions to draw; give a platform")
        return _core.page_of_comparison(json.dumps(self), self._warnings)

    def to_pandas(self) -> "DataFrame":
        """A row for each measurement."""
        return self.points.to_pandas()

    def plot(self, ax: "Axes | None" = None) -> "Figure":
        """The measurements as dots, and the predictions as lines with their ranges."""
        return plots.comparison(self.points, ax)


class Diagnosis(_Reported, Record):
    """Whether a cluster is `healthy`, the `suspects`, likeliest first, and the `findings`."""

    healthy: bool
    suspects: Records[Record]
    findings: list[str]
    runs: Records[Record]

    def __init__(self, fields: Mapping[str, Any], text: str, page: str) -> None:
        super().__init__(fields)
        self._text = text
        self._html = page

    def _page(self) -> str:
        return self._html

    def to_pandas(self) -> "DataFrame":
        """A row for each run."""
        return self.runs.to_pandas()


class Fit(_Shown, Record):
    """A fitted platform: the `path` and the `yaml` of its file, the `fitted` values, and the cross-validated error."""

    path: str | None
    yaml: str
    fitted: Records[Record]
    error: float | None
    undetermined: list[str]
    ratios_before: list[float]
    ratios_after: list[float]

    def __init__(self, fields: Mapping[str, Any], text: str) -> None:
        super().__init__(fields)
        self._text = text

    def to_pandas(self) -> "DataFrame":
        """A row for each fitted key, with its `value` in bytes and seconds."""
        return self.fitted.to_pandas()

    def plot(self, ax: "Axes | None" = None) -> "Figure":
        """Each row's predicted over measured time, before and after the fit."""
        return plots.fit(self, ax)
